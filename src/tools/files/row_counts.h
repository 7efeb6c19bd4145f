/* Counting rows by a few names, such as their statuses. A zeroed RowCounts is empty, and an arena
 * owns what is added to it. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"

typedef struct {
    const char *name;
    size_t count;
} RowCount;

typedef struct {
    List counts; /* Of RowCount, in the order in which the names were met. */
    size_t total;
} RowCounts;

/* A count of 0 adds no name. */
void row_counts_add(RowCounts *rows, Arena *arena, const char *name, size_t count);

/* NULL if the name was not met. */
RowCount *row_counts_find(const RowCounts *rows, const char *name);

/* Adds text like "2 confirmed, 1 full". */
void row_counts_write(const RowCounts *rows, Buffer *out);
