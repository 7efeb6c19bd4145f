#include "store/client/task.h"

#include "store/client/query.h"

static void take_result(void *statements, MYSQL_RES *result)
{
    statements_take_result(statements, result);
}

bool task_execute_blocking(Task *task, MYSQL *mysql, Failure *failure)
{
    Statements statements = {.one_per_packet = true};
    bool ok = true;
    while (ok) {
        Span packet = statements_next_packet(&statements);
        if (packet.length) {
            ok = query_read(mysql, packet, take_result, &statements, &failure->problem);
            continue;
        }
        statements_clear(&statements);
        task->next(task, &statements);
        if (!statements.count)
            break;
    }
    statements_free(&statements);
    if (!ok) {
        failure_read(failure, mysql);
        mysql_rollback(mysql);
    }
    return ok;
}
