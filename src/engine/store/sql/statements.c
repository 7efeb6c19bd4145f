#include "store/sql/statements.h"

#include <stdlib.h>

#define PACKET_BYTES (512 * KIB)

/* Clearing frees a buffer larger than this, since every connection keeps one. */
#define KEPT_BYTES (64 * KIB)

typedef struct Statement {
    size_t end;
    RowHandler *on_row;
    void *context;
    const Arrays *arrays;
} Statement;

static size_t start_of(const Statements *statements, size_t index)
{
    return index ? statements->items[index - 1].end : 0;
}

void statements_end(Statements *statements, RowHandler *on_row, void *context)
{
    if (statements->count == statements->capacity) {
        statements->capacity = MAX_OF(2 * statements->capacity, (size_t)16);
        statements->items =
            memory_resize(statements->items, statements->capacity * sizeof(Statement));
    }
    buffer_add_char(&statements->sql, ';');
    statements->items[statements->count++] = (Statement){statements->sql.length, on_row, context};
}

void statements_add(Statements *statements, const char *statement)
{
    buffer_add(&statements->sql, statement);
    statements_end(statements, NULL, NULL);
}

void statements_end_with_arrays(Statements *statements, const Arrays *arrays)
{
    REQUIRE(statements->takes_arrays);
    statements_end(statements, NULL, NULL);
    statements->items[statements->count - 1].arrays = arrays;
}

const Arrays *statements_sent_arrays(const Statements *statements)
{
    return statements->items[statements->sent - 1].arrays;
}

static bool next_fits_packet(const Statements *statements, size_t packet_start)
{
    if (statements->sent == statements->count || statements->one_per_packet ||
        statements_sent_arrays(statements))
        return false;
    const Statement *next = &statements->items[statements->sent];
    return !next->arrays && next->end - packet_start <= PACKET_BYTES;
}

size_t statements_open_bytes(const Statements *statements)
{
    return statements->sql.length - start_of(statements, statements->count);
}

Span statements_next_packet(Statements *statements)
{
    REQUIRE(statements->answered == statements->sent);
    if (statements->sent == statements->count)
        return (Span){0};
    size_t start = start_of(statements, statements->sent);
    do
        statements->sent++;
    while (next_fits_packet(statements, start));
    return (Span){statements->sql.bytes + start,
                  start_of(statements, statements->sent) - start - 1};
}

void statements_take_result(Statements *statements, MYSQL_RES *result)
{
    REQUIRE(statements->answered < statements->sent);
    const Statement *statement = &statements->items[statements->answered++];
    if (!result)
        return;
    for (char **row; statement->on_row && (row = mysql_fetch_row(result));)
        statement->on_row(statement->context, row);
    mysql_free_result(result);
}

void statements_clear(Statements *statements)
{
    if (statements->sql.capacity > KEPT_BYTES)
        buffer_free(&statements->sql);
    buffer_clear(&statements->sql);
    statements->count = statements->sent = statements->answered = 0;
}

void statements_free(Statements *statements)
{
    buffer_free(&statements->sql);
    free(statements->items);
    *statements = (Statements){0};
}
