#include "store/client/query.h"

#include <stdlib.h>

#include "store/client/failure.h"

bool query_read(MYSQL *mysql, Span sql, ResultReader *read, void *context, Problem *problem)
{
    MYSQL_RES *result =
        mysql_real_query(mysql, sql.bytes, sql.length) ? NULL : mysql_use_result(mysql);
    if (!mysql_errno(mysql))
        read(context, result);
    /* An error can also come in place of a row. */
    if (!mysql_errno(mysql))
        return true;
    Failure failure;
    failure_read(&failure, mysql);
    *problem = failure.problem;
    return false;
}

static void discard(void *context, MYSQL_RES *result)
{
    (void)context;
    mysql_free_result(result);
}

bool query_execute(MYSQL *mysql, const char *sql, Problem *problem)
{
    return query_read(mysql, span_of(sql), discard, NULL, problem);
}

typedef struct {
    RowVisitor visit;
    void *context;
    Problem *problem;
    bool ok;
} Visit;

static void visit_rows(void *context, MYSQL_RES *result)
{
    Visit *visit = context;
    for (MYSQL_ROW row; visit->ok && result && (row = mysql_fetch_row(result));)
        visit->ok = visit->visit(row, visit->context, visit->problem);
    mysql_free_result(result);
}

bool query_rows(MYSQL *mysql, const char *sql, RowVisitor visit, void *context, Problem *problem)
{
    Visit state = {visit, context, problem, .ok = true};
    return query_read(mysql, span_of(sql), visit_rows, &state, problem) && state.ok;
}

static void copy_value(void *text, MYSQL_RES *result)
{
    MYSQL_ROW row = result ? mysql_fetch_row(result) : NULL;
    const char *value = row ? row[mysql_num_fields(result) - 1] : NULL;
    if (value)
        buffer_add(text, value);
    mysql_free_result(result);
}

bool query_text(MYSQL *mysql, const char *sql, Buffer *text, Problem *problem)
{
    buffer_clear(text);
    return query_read(mysql, span_of(sql), copy_value, text, problem);
}

bool query_number(MYSQL *mysql, const char *sql, int64_t *number, Problem *problem)
{
    Buffer text = {0};
    bool ok = query_text(mysql, sql, &text, problem);
    *number = strtoll(buffer_text(&text), NULL, 10);
    buffer_free(&text);
    return ok;
}
