/* The values of many rows, for one prepared INSERT that MariaDB repeats for each. MySQL has no such
 * thing. The caller's arena owns them, and they borrow their texts. */
#pragma once

#include <mysql.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

/* NONE and NULL are SQL's NULL. */
typedef union {
    int64_t number;
    const char *text;
} Value;

typedef struct {
    MYSQL_BIND *columns;
    size_t column_count;
    unsigned row_count;
} Arrays;

bool arrays_are_offered(MYSQL *mysql);

Arrays *arrays_new(Arena *arena, size_t most_columns, unsigned row_count);

/* It borrows the values, one for each row. */
void arrays_add_column(Arrays *arrays, Arena *arena, Value *values, bool is_text);

/* For a statement that has been prepared. It does no I/O. */
void arrays_bind(const Arrays *arrays, MYSQL_STMT *statement);
