/* Running one statement and waiting for it, for commands and for the daemon's background threads.
 * After a failure, mysql_errno() still has the server's code. */
#pragma once

#include <mysql.h>
#include <stdbool.h>

#include "base/problem.h"
#include "base/text.h"

/* Reads and frees a result, which is NULL if the statement has none. Its rows are still on their
 * way, so the connection takes no other statement meanwhile. */
typedef void ResultReader(void *context, MYSQL_RES *result);

/* Gets one row, whose values may be NULL and last for the call. Returns whether to go on. */
typedef bool (*RowVisitor)(char *const *values, void *context, Problem *problem);

/* The functions below are shorthands for this one. */
bool query_read(MYSQL *mysql, Span sql, ResultReader *read, void *context, Problem *problem);

bool query_execute(MYSQL *mysql, const char *sql, Problem *problem);

/* Keeps only one row in memory at a time. */
bool query_rows(MYSQL *mysql, const char *sql, RowVisitor visit, void *context, Problem *problem);

/* These give the last value of the first row. Without one, or for NULL, they give "" and 0. */
bool query_text(MYSQL *mysql, const char *sql, Buffer *text, Problem *problem);
bool query_number(MYSQL *mysql, const char *sql, int64_t *number, Problem *problem);
