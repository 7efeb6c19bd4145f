#include "reports/command_sql.h"

#include "store/schema.h"

bool command_sql_open(Session *session, const DatabaseConfig *config, SessionKind kind,
                      Problem *problem)
{
    Problem cause;
    if (session_open(session, config, kind, ANY_HOST, &cause)) {
        if (schema_check(session->mysql, &cause) == SCHEMA_CURRENT)
            return true;
        mysql_close(session->mysql);
    }
    session->mysql = NULL;
    return problem_set(problem, "database: %s", cause.text);
}

bool command_sql_no_such_event(const char *event, Problem *problem)
{
    return problem_set(problem, "there is no event \"%s\"", event);
}

bool command_sql_query(MYSQL *mysql, Buffer sql, RowVisitor visit, void *context, Problem *problem)
{
    bool ok = query_rows(mysql, buffer_text(&sql), visit, context, problem);
    buffer_free(&sql);
    if (!ok && mysql_errno(mysql)) {
        Problem cause = *problem;
        problem_set(problem, "database: %s", cause.text);
    }
    return ok;
}
