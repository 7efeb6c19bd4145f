#include "store/sql/bulk.h"

Buffer *bulk_next(Bulk *bulk)
{
    if (bulk->items && statements_open_bytes(bulk->statements) > STATEMENT_BYTES)
        bulk_end(bulk);
    buffer_add(&bulk->statements->sql, bulk->items++ ? "," : bulk->head);
    return &bulk->statements->sql;
}

void bulk_end(Bulk *bulk)
{
    if (!bulk->items)
        return;
    if (bulk->tail)
        buffer_add(&bulk->statements->sql, bulk->tail);
    statements_end(bulk->statements, bulk->on_row, bulk->context);
    bulk->items = 0;
}
