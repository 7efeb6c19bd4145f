#include "store/order_reading.h"

#include "rules/orders/order_lines.h"
#include "rules/reply.h"
#include "store/sql/bulk.h"
#include "store/sql/text.h"

#define MOST_ORDERS 2000

/* The first round trip brings the orders up to this size, and only the length of the others. */
#define SMALL_BYTES "1024"
#define MOST_LARGE_BYTES (2 * MIB)

/* A held order is over at its time. The state is stored by its number. */
_Static_assert(STATE_HELD == 2, "as in the statement");
#define FROM_ORDERS                        \
    ",state=2 AND expires_ms<=" SQL_NOW_MS \
    " FROM headcount_orders FORCE INDEX(PRIMARY) WHERE name IN ("

typedef struct {
    const char *name;
    size_t bytes;      /* 0 if it does not exist. */
    const char *lines; /* NULL until it is read. */
    bool has_run_out;
} StoredOrder;

static void on_order_row(void *context, char **row)
{
    OrderReading *reading = context;
    StoredOrder *order = map_get(&reading->by_name, row[0]);
    order->bytes = (size_t)sql_number(row[1]);
    order->lines = arena_copy_text(&reading->arena, row[2]);
    order->has_run_out = sql_number(row[3]);
}

static void read_small_orders(OrderReading *reading, Statements *statements)
{
    Bulk bulk = {statements,
                 "SELECT name,LENGTH(parts),IF(LENGTH(parts)<=" SMALL_BYTES
                 ",parts,NULL)" FROM_ORDERS,
                 ")", on_order_row, reading};
    EACH (const StoredOrder, order, reading->orders)
        sql_add_text(bulk_next(&bulk), order->name);
    bulk_end(&bulk);
}

static void read_large_orders(OrderReading *reading, Statements *statements)
{
    Bulk bulk = {statements, "SELECT name,LENGTH(parts),parts" FROM_ORDERS, ")", on_order_row,
                 reading};
    size_t bytes = 0;
    EACH (const StoredOrder, order, reading->orders) {
        if (order->bytes && !order->lines && bytes < MOST_LARGE_BYTES) {
            bytes += order->bytes;
            sql_add_text(bulk_next(&bulk), order->name);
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

bool order_reading_add(OrderReading *reading, const char *name)
{
    if (reading->orders.count == MOST_ORDERS)
        return false;
    StoredOrder *order = ARENA_NEW(&reading->arena, StoredOrder);
    order->name = arena_copy_text(&reading->arena, name);
    *map_slot(&reading->by_name, &reading->arena, order->name) = order;
    list_append(&reading->orders, &reading->arena, order);
    return true;
}

bool order_reading_events(OrderReading *reading, const char *name, List *events)
{
    const StoredOrder *order = map_get(&reading->by_name, name);
    if (!order || !order->lines)
        return order && !order->bytes;
    EACH (const OrderLine, line, order_lines_read(&reading->arena, order->lines))
        EACH (const OrderPart, part, line->parts)
            if (part->registration || order->has_run_out)
                list_append(events, &reading->arena, part->event);
    return true;
}
