#include "store/epoch.h"

#include "store/schema.h"
#include "store/sql/text.h"

/* A frozen holder may still have its bookmarks locked, so those of the last few epochs stay. */
#define KEPT_EPOCHS 8

static void on_epoch_row(void *context, char **row)
{
    ((EpochTask *)context)->epoch = sql_number(row[0]);
}

static bool may_raise(const EpochTask *task)
{
    Standing standing = mark_check_standing(&task->check);
    bool is_sound = standing == STANDING_CURRENT || standing == STANDING_LATER_EPOCH;
    return task->action == EPOCH_RAISE_ANYWAY || (task->action == EPOCH_RAISE_IF_SOUND && is_sound);
}

static void raise_epoch(EpochTask *task, Statements *statements)
{
    int64_t least = task->mark.epoch + 1;
    statements_add(statements, "BEGIN");
    sql_add(&statements->sql,
            "INSERT INTO headcount_marks VALUES (?s,?n,?i)"
            " ON DUPLICATE KEY UPDATE epoch=GREATEST(epoch+1,?n)",
            task->queue_id, least, schema_version(), least);
    statements_end(statements, NULL, NULL);
    sql_add(&statements->sql, "DELETE FROM headcount_bookmarks WHERE queue_id=?s AND epoch<?n",
            task->queue_id, task->check.found.epoch - KEPT_EPOCHS);
    statements_end(statements, NULL, NULL);
    sql_add(&statements->sql, "SELECT epoch FROM headcount_marks WHERE id=?s", task->queue_id);
    statements_end(statements, on_epoch_row, task);
}

static void next_statements(Task *base, Statements *statements)
{
    EpochTask *task = (EpochTask *)base;
    if (task->step == 0)
        mark_check_add(&task->check, statements, task->queue_id, &task->mark);
    else if (task->step == 1 && may_raise(task))
        raise_epoch(task, statements);
    else if (task->step == 2)
        statements_add(statements, "COMMIT");
    task->step++;
}

void epoch_task_init(EpochTask *task, EpochAction action, const char *queue_id, Mark mark)
{
    *task = (EpochTask){{.next = next_statements}, action, queue_id, mark};
}
