/* Converts between the columns of a table and the row types of the rules. */
#pragma once

#include "store/sql/arrays.h"
#include "store/tables/table.h"

/* A set of a shape's columns has a bit for each. */
typedef uint64_t ColumnSet;

#define EACH_COLUMN(column, shape, set)                                                            \
    for (ColumnSet column##_rest = (set); column##_rest; column##_rest &= column##_rest - 1)       \
        for (const Column *(column) = &(shape)->columns[__builtin_ctzll(column##_rest)]; (column); \
             (column) = NULL)

static inline ColumnSet first_columns(size_t count)
{
    return (UINT64_C(1) << count) - 1;
}

/* The column's value as it is stored, with NONE for NULL. */
Value row_value(const void *row, const Column *column);
void row_add_value(Buffer *sql, const void *row, const Column *column);
bool rows_agree(const void *a, const void *b, const Column *column);

/* The columns that an INSERT of this row cannot leave to their defaults. */
ColumnSet row_unusual_columns(const void *row, const Shape *shape);

/* About how much of a statement the row takes. */
size_t row_bytes(const void *row, const Shape *shape, ColumnSet columns);

/* Adds a comma, and what a SELECT from the table called t needs for the column. */
void column_add_selected(Buffer *sql, const Column *column);

/* Stores one value of a result in the row. A text is copied into the arena, unless the row's member
 * already has that text. */
void row_read_value(void *row, const Column *column, const char *value, Arena *arena);
