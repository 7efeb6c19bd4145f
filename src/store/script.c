#include "store/script.h"

#include <stdlib.h>

#define PACKET_BYTES (512 * KIB)

/* From here a script gives its memory back when cleared: every connection keeps one. */
#define KEPT_BYTES (64 * KIB)

typedef struct Statement {
    size_t end;
    RowHandler *on_row;
    void *context;
    const Arrays *arrays;
} Statement;

static size_t start_of(const Script *script, size_t index)
{
    return index ? script->statements[index - 1].end : 0;
}

void script_end_statement(Script *script, RowHandler *on_row, void *context)
{
    if (script->count == script->capacity) {
        script->capacity = MAX_OF(2 * script->capacity, (size_t)16);
        script->statements =
            memory_resize(script->statements, script->capacity * sizeof(Statement));
    }
    buffer_add_char(&script->sql, ';');
    script->statements[script->count++] = (Statement){script->sql.length, on_row, context};
}

void script_add(Script *script, const char *statement)
{
    buffer_add(&script->sql, statement);
    script_end_statement(script, NULL, NULL);
}

void script_end_with_arrays(Script *script, const Arrays *arrays)
{
    REQUIRE(script->takes_arrays);
    script_end_statement(script, NULL, NULL);
    script->statements[script->count - 1].arrays = arrays;
}

const Arrays *script_sent_arrays(const Script *script)
{
    return script->statements[script->sent - 1].arrays;
}

static bool next_fits_packet(const Script *script, size_t packet_start)
{
    if (script->sent == script->count || script->one_per_packet || script_sent_arrays(script))
        return false;
    const Statement *next = &script->statements[script->sent];
    return !next->arrays && next->end - packet_start <= PACKET_BYTES;
}

static size_t open_statement_bytes(const Script *script)
{
    return script->sql.length - start_of(script, script->count);
}

Span script_next_packet(Script *script)
{
    REQUIRE(script->answered == script->sent);
    if (script->sent == script->count)
        return (Span){0};
    size_t start = start_of(script, script->sent);
    do
        script->sent++;
    while (next_fits_packet(script, start));
    return (Span){script->sql.bytes + start, start_of(script, script->sent) - start - 1};
}

void script_take_result(Script *script, MYSQL_RES *result)
{
    REQUIRE(script->answered < script->sent);
    const Statement *statement = &script->statements[script->answered++];
    if (!result)
        return;
    for (char **row; statement->on_row && (row = mysql_fetch_row(result));)
        statement->on_row(statement->context, row);
    mysql_free_result(result);
}

void script_clear(Script *script)
{
    if (script->sql.capacity > KEPT_BYTES)
        buffer_free(&script->sql);
    buffer_clear(&script->sql);
    script->count = script->sent = script->answered = 0;
}

void script_free(Script *script)
{
    buffer_free(&script->sql);
    free(script->statements);
    *script = (Script){0};
}

Buffer *bulk_next(Bulk *bulk)
{
    if (bulk->items && open_statement_bytes(bulk->script) > STATEMENT_BYTES)
        bulk_end(bulk);
    buffer_add(&bulk->script->sql, bulk->items++ ? "," : bulk->head);
    return &bulk->script->sql;
}

void bulk_end(Bulk *bulk)
{
    if (!bulk->items)
        return;
    if (bulk->tail)
        buffer_add(&bulk->script->sql, bulk->tail);
    script_end_statement(bulk->script, bulk->on_row, bulk->context);
    bulk->items = 0;
}

static bool run_statement_blocking(Script *script, Span statement, MYSQL *mysql)
{
    if (mysql_real_query(mysql, statement.bytes, statement.length))
        return false;
    MYSQL_RES *result = mysql_store_result(mysql);
    if (!result && mysql_errno(mysql))
        return false;
    script_take_result(script, result);
    return true;
}

bool task_run_blocking(Task *task, MYSQL *mysql, Failure *failure)
{
    Script script = {.one_per_packet = true};
    bool ok = true;
    while (ok) {
        Span packet = script_next_packet(&script);
        if (packet.length) {
            ok = run_statement_blocking(&script, packet, mysql);
            continue;
        }
        script_clear(&script);
        task->next(task, &script);
        if (!script.count)
            break;
    }
    script_free(&script);
    if (!ok) {
        failure_read(failure, mysql);
        mysql_rollback(mysql);
    }
    return ok;
}
