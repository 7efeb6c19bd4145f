#include "store/sweep.h"

#include "store/sql/text.h"

#define PRUNED_RECORDS 1000

static void on_due_row(void *context, char **row)
{
    Sweep *sweep = context;
    sweep->due_count++;
    sweep->on_due(sweep->task.owner, row[0]);
}

static void on_old_record_row(void *context, char **row)
{
    (void)row;
    ((Sweep *)context)->prunes = true;
}

static void look(Sweep *sweep, Statements *statements)
{
    sql_add(&statements->sql,
            "SELECT name FROM headcount_events FORCE INDEX(by_due) WHERE due_ms<=" SQL_NOW_MS
            " ORDER BY due_ms LIMIT ?i",
            SWEEP_EVENTS);
    statements_end(statements, on_due_row, sweep);
    buffer_add(&statements->sql, "SELECT 1 FROM headcount_requests FORCE INDEX(by_age)"
                                 " WHERE forget_ms<=" SQL_NOW_MS " LIMIT 1");
    statements_end(statements, on_old_record_row, sweep);
}

static void prune(Statements *statements)
{
    sql_add(&statements->sql,
            "DELETE FROM headcount_requests WHERE forget_ms<=" SQL_NOW_MS
            " ORDER BY forget_ms LIMIT ?i",
            PRUNED_RECORDS);
    statements_end(statements, NULL, NULL);
}

static void next_statements(Task *task, Statements *statements)
{
    Sweep *sweep = (Sweep *)task;
    if (sweep->step == 0)
        look(sweep, statements);
    else if (sweep->step == 1 && sweep->prunes)
        prune(statements);
    sweep->step++;
}

void sweep_init(Sweep *sweep, void (*on_due)(void *owner, const char *event))
{
    *sweep = (Sweep){.task.next = next_statements, .on_due = on_due};
}
