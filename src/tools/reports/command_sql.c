#include "reports/command_sql.h"

#include "store/schema.h"
#include "store/sql/text.h"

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

typedef struct {
    MYSQL *mysql;
    Arena *arena;
    List *rows;
} Fetching;

static bool copy_row(char *const *values, void *context, Problem *problem)
{
    (void)problem;
    const Fetching *fetching = context;
    unsigned count = mysql_field_count(fetching->mysql);
    char **row = ARENA_ARRAY(fetching->arena, char *, count);
    for (unsigned i = 0; i < count; i++)
        row[i] = arena_copy_text(fetching->arena, values[i]);
    list_append(fetching->rows, fetching->arena, row);
    return true;
}

bool command_sql_fetch(MYSQL *mysql, Buffer sql, Arena *arena, List *rows, Problem *problem)
{
    *rows = (List){0};
    return command_sql_query(mysql, sql, copy_row, &(Fetching){mysql, arena, rows}, problem);
}

static bool add_first_value(char *const *values, void *sum, Problem *problem)
{
    (void)problem;
    *(int64_t *)sum += sql_number(values[0]);
    return true;
}

bool command_sql_add_up(MYSQL *mysql, Buffer sql, int64_t *sum, Problem *problem)
{
    return command_sql_query(mysql, sql, add_first_value, sum, problem);
}
