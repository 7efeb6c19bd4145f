#include "store/epoch.h"

#include "store/schema.h"
#include "store/sql/text.h"

static void on_epoch_row(void *context, char **row)
{
    ((EpochRaise *)context)->epoch = sql_number(row[0]);
}

static void next_statements(Task *task, Statements *statements)
{
    EpochRaise *raise = (EpochRaise *)task;
    if (raise->step == 0) {
        statements_add(statements, "BEGIN");
        sql_add(&statements->sql,
                "INSERT INTO headcount_queues VALUES (?s,1,?i) ON DUPLICATE KEY UPDATE "
                "epoch=epoch+1",
                raise->queue_id, schema_version());
        statements_end(statements, NULL, NULL);
        sql_add(&statements->sql, "SELECT epoch FROM headcount_queues WHERE id=?s",
                raise->queue_id);
        statements_end(statements, on_epoch_row, raise);
    } else if (raise->step == 1) {
        statements_add(statements, "COMMIT");
    }
    raise->step++;
}

void epoch_raise_init(EpochRaise *raise, const char *queue_id)
{
    *raise = (EpochRaise){.task.next = next_statements, .queue_id = queue_id};
}
