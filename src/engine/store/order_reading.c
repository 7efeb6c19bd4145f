#include "store/order_reading.h"

#include "rules/orders/order_lines.h"
#include "store/sql/bulk.h"
#include "store/sql/text.h"

/* The first round trip brings the orders up to this size, and only the length of the others. */
#define SMALL_BYTES "4096"
#define MOST_LARGE_BYTES (2 * MIB)

#define FROM_ORDERS " FROM headcount_orders FORCE INDEX(PRIMARY) WHERE name IN ("

typedef struct {
    size_t bytes;
    const char *lines; /* NULL until it is read. */
} StoredOrder;

static void on_order_row(void *context, char **row)
{
    OrderReading *reading = context;
    StoredOrder order = {(size_t)sql_number(row[1]), arena_copy_text(&reading->arena, row[2])};
    *map_slot(&reading->orders, &reading->arena, arena_copy_text(&reading->arena, row[0])) =
        ARENA_CLONE(&reading->arena, order);
}

static void read_small_orders(OrderReading *reading, Statements *statements)
{
    Bulk bulk = {statements,
                 "SELECT name,LENGTH(parts),IF(LENGTH(parts)<=" SMALL_BYTES
                 ",parts,NULL)" FROM_ORDERS,
                 ")", on_order_row, reading};
    EACH (const char, name, reading->names)
        sql_add_text(bulk_next(&bulk), name);
    bulk_end(&bulk);
}

static void read_large_orders(OrderReading *reading, Statements *statements)
{
    Bulk bulk = {statements, "SELECT name,LENGTH(parts),parts" FROM_ORDERS, ")", on_order_row,
                 reading};
    size_t bytes = 0;
    while (reading->read_count < reading->names.count && bytes < MOST_LARGE_BYTES) {
        const char *name = reading->names.items[reading->read_count++];
        const StoredOrder *order = map_get(&reading->orders, name);
        if (order && !order->lines) {
            bytes += order->bytes;
            sql_add_text(bulk_next(&bulk), name);
        }
    }
    bulk_end(&bulk);
}

static void next_statements(Task *task, Statements *statements)
{
    OrderReading *reading = (OrderReading *)task;
    if (reading->step == 0)
        read_small_orders(reading, statements);
    else if (reading->step == 1)
        read_large_orders(reading, statements);
    reading->step++;
}

void order_reading_init(OrderReading *reading)
{
    *reading = (OrderReading){.task.next = next_statements};
}

void order_reading_free(OrderReading *reading)
{
    arena_free(&reading->arena);
}

List order_reading_events(OrderReading *reading, const char *name)
{
    const StoredOrder *order = map_get(&reading->orders, name);
    List events = {0};
    EACH (const OrderLine, line, order ? order_lines_read(&reading->arena, order->lines) : events)
        EACH (const OrderPart, part, line->parts)
            list_append(&events, &reading->arena, part->event);
    return events;
}
