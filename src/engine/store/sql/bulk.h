/* Statements of many rows or keys, cut to a size that every server takes. Set every field but
 * `items`. */
#pragma once

#include "store/sql/statements.h"

typedef struct {
    Statements *statements;
    const char *head;
    const char *tail; /* Or NULL. */
    RowHandler *on_row;
    void *context;
    size_t items;
} Bulk;

/* Returns the buffer for the caller to add one item to. */
Buffer *bulk_next(Bulk *bulk);
void bulk_end(Bulk *bulk);
