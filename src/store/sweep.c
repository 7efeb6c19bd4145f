#include "store/sweep.h"

#include "store/sql.h"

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

static void look(Sweep *sweep, Script *script)
{
    sql_add(&script->sql,
            "SELECT name FROM headcount_events FORCE INDEX(by_due) WHERE due_ms<=" SQL_NOW_MS
            " ORDER BY due_ms LIMIT ?i",
            SWEEP_EVENTS);
    script_end_statement(script, on_due_row, sweep);
    buffer_add(&script->sql, "SELECT 1 FROM headcount_requests FORCE INDEX(by_age)"
                             " WHERE forget_ms<=" SQL_NOW_MS " LIMIT 1");
    script_end_statement(script, on_old_record_row, sweep);
}

static void prune(Script *script)
{
    sql_add(&script->sql,
            "DELETE FROM headcount_requests WHERE forget_ms<=" SQL_NOW_MS
            " ORDER BY forget_ms LIMIT ?i",
            PRUNED_RECORDS);
    script_end_statement(script, NULL, NULL);
}

static void next_script(Task *task, Script *script)
{
    Sweep *sweep = (Sweep *)task;
    if (sweep->scripts_run == 0)
        look(sweep, script);
    else if (sweep->scripts_run == 1 && sweep->prunes)
        prune(script);
    sweep->scripts_run++;
}

void sweep_init(Sweep *sweep, void (*on_due)(void *owner, const char *event))
{
    *sweep = (Sweep){.task.next = next_script, .on_due = on_due};
}
