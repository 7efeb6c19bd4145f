#include "store/epoch.h"

#include "store/sql.h"

static void on_epoch_row(void *context, char **row)
{
    ((EpochRaise *)context)->epoch = sql_number(row[0]);
}

static void next_script(Task *task, Script *script)
{
    EpochRaise *raise = (EpochRaise *)task;
    if (raise->scripts_run == 0) {
        script_add(script, "BEGIN");
        sql_add(&script->sql,
                "INSERT INTO headcount_queues VALUES (?s,1) ON DUPLICATE KEY UPDATE epoch=epoch+1",
                raise->queue_id);
        script_end_statement(script, NULL, NULL);
        sql_add(&script->sql, "SELECT epoch FROM headcount_queues WHERE id=?s", raise->queue_id);
        script_end_statement(script, on_epoch_row, raise);
    } else if (raise->scripts_run == 1) {
        script_add(script, "COMMIT");
    }
    raise->scripts_run++;
}

void epoch_raise_init(EpochRaise *raise, const char *queue_id)
{
    *raise = (EpochRaise){.task.next = next_script, .queue_id = queue_id};
}
