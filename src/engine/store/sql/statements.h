/* Statements that go to the server together, each with a handler for its rows. It does no I/O. */
#pragma once

#include <mysql.h>

#include "base/buffer.h"
#include "base/memory.h"
#include "base/text.h"
#include "store/sql/arrays.h"

/* What a server's max_allowed_packet must allow. Quoting can double a statement, and the one that
 * locks a batch's events is never split. */
#define LARGEST_PACKET_BYTES (4 * MIB)

/* A statement of many rows is ended once it has this many bytes. */
#define STATEMENT_BYTES (512 * KIB)

/* The row is valid during the call only. */
typedef void RowHandler(void *context, char **row);

/* A zeroed Statements is empty. */
typedef struct {
    Buffer sql; /* Add a statement's text here, then end it. */
    struct Statement *items;
    size_t count;
    size_t capacity;
    size_t sent;
    size_t answered;
    /* What the server needs and allows. statements_clear() keeps these. */
    bool one_per_packet; /* Galera needs it: see Session. */
    bool takes_arrays;
    bool is_mariadb;
} Statements;

/* `on_row` is NULL for a statement that gives no rows. */
void statements_end(Statements *statements, RowHandler *on_row, void *context);
void statements_add(Statements *statements, const char *statement);

/* Ends a statement with placeholders, and borrows the arrays. Only with `takes_arrays`. */
void statements_end_with_arrays(Statements *statements, const Arrays *arrays);

/* The length of the statement that is being written. */
size_t statements_open_bytes(const Statements *statements);

/* The next statements, as many as go into one packet. Empty once all are sent. */
Span statements_next_packet(Statements *statements);

/* That packet's arrays, or NULL. With arrays, the packet is one statement to prepare. */
const Arrays *statements_sent_arrays(const Statements *statements);

/* Takes the next statement's result, which is NULL if it has none, and frees it. */
void statements_take_result(Statements *statements, MYSQL_RES *result);

void statements_clear(Statements *statements);
void statements_free(Statements *statements);
