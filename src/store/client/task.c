#include "store/client/task.h"

static bool run_statement_blocking(Statements *statements, Span statement, MYSQL *mysql)
{
    if (mysql_real_query(mysql, statement.bytes, statement.length))
        return false;
    MYSQL_RES *result = mysql_store_result(mysql);
    if (!result && mysql_errno(mysql))
        return false;
    statements_take_result(statements, result);
    return true;
}

bool task_run_blocking(Task *task, MYSQL *mysql, Failure *failure)
{
    Statements statements = {.one_per_packet = true};
    bool ok = true;
    while (ok) {
        Span packet = statements_next_packet(&statements);
        if (packet.length) {
            ok = run_statement_blocking(&statements, packet, mysql);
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
