/* Writing SQL text. Literals are right only in a session from session_open(), which pins UTF-8 and
 * NO_BACKSLASH_ESCAPES. */
#pragma once

#include <stdint.h>

#include "base/buffer.h"

/* The database's clock, as an expression. */
#define SQL_NOW_MS "(TIMESTAMPDIFF(MICROSECOND,'1970-01-01',UTC_TIMESTAMP(3)) DIV 1000)"

/* A privileged account may write to a read-only server, so no error would tell us. Aurora's readers
 * set only the second variable. */
#define SQL_IS_READ_ONLY "SELECT CAST(@@read_only AS CHAR) NOT IN ('0','OFF') OR @@innodb_read_only"

/* A number, or NULL for NONE. */
void sql_add_optional(Buffer *sql, int64_t number);

/* Escapes a text for use between quotes, and adds no quotes. */
void sql_add_escaped(Buffer *sql, const char *text);

/* A quoted string, or NULL. */
void sql_add_text(Buffer *sql, const char *text);

/* Adds `format`, in which ?s stands for a string argument (or NULL), ?n for an int64_t, and ?i
 * for an int. */
void sql_add(Buffer *sql, const char *format, ...);

/* A value from a result row; NONE for NULL. */
int64_t sql_number(const char *value);
