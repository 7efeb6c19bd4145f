#include "rules/orders/orders.h"

#include "rules/changes.h"

typedef struct Orders {
    Map by_name;
    List all;
} Orders;

typedef struct {
    const RecordRow *record;
    const Need *need;
} IdSlot;

Order *orders_find(Context *context, const char *name)
{
    Arena *arena = &context->arena;
    if (!context->orders)
        context->orders = ARENA_NEW(arena, Orders);
    Order *order = map_get(&context->orders->by_name, name);
    if (order)
        return order;
    order = ARENA_NEW(arena, Order);
    order->row.name = arena_copy_text(arena, name);
    event_init(&order->scope, arena, order->row.name);
    *map_slot(&context->orders->by_name, arena, order->row.name) = order;
    list_append(&context->orders->all, arena, order);
    return order;
}

List orders_all(const Context *context)
{
    return context->orders ? context->orders->all : (List){0};
}

bool orders_have(const Context *context, const char *name)
{
    return context->orders && map_get(&context->orders->by_name, name);
}

static void receive_order(Context *context, const Need *need, const void *row)
{
    (void)need;
    const OrderRow *stored = arena_clone(&context->arena, row, sizeof *stored);
    Order *order = orders_find(context, stored->name);
    order->row = *stored;
    order->stored = stored;
    order->lines = order_lines_read(&context->arena, stored->lines);
}

bool order_need(Context *context, Order *order)
{
    if (!order->need)
        order->need = need_add(context, (Need){NEED_ORDER, .event = &order->scope,
                                               .receive = receive_order, .text = order->row.name});
    return !order->need->is_loaded;
}

bool orders_need_for_part(Context *context, const RegistrationRow *part)
{
    if (!part->order)
        return false;
    Order *order = orders_find(context, part->order);
    if (!order_need(context, order))
        return false;
    /* Nothing else bounds how many orders are loaded at once, and each may be of the largest. */
    need_set_limit(context, order->need, MAX_ORDER_PARTS);
    return true;
}

void orders_note_refund(Context *context, const RegistrationRow *part)
{
    OrderRow *row = &orders_find(context, part->order)->row;
    ADD(context, row->sold_parts, -1);
    if (!row->sold_parts)
        SET(context, row->state, STATE_CANCELLED);
}

static IdSlot *slot_of(Context *context, Order *order, const char *id)
{
    void **slot = map_slot(&order->records, &context->arena, id);
    if (!*slot)
        *slot = ARENA_NEW(&context->arena, IdSlot);
    return *slot;
}

static void receive_record(Context *context, const Need *need, const void *row)
{
    IdSlot *slot = need->owner;
    if (!slot->record)
        slot->record = arena_clone(&context->arena, row, sizeof(OrderRecordRow));
}

bool order_need_record(Context *context, Order *order, const char *id)
{
    IdSlot *slot = slot_of(context, order, id);
    if (slot->record || !order->stored)
        return false;
    if (!slot->need)
        slot->need =
            need_add(context, (Need){NEED_ORDER_RECORD, .event = &order->scope,
                                     .receive = receive_record, .owner = slot, .text = id});
    return !slot->need->is_loaded;
}

const RecordRow *order_find_record(const Order *order, const char *id)
{
    const IdSlot *slot = map_get(&order->records, id);
    return slot ? slot->record : NULL;
}

void order_remember(Context *context, Order *order, Reply *reply)
{
    if (order->row.restarts && !reply_is_refusal(reply))
        numbers_append(&reply->transfers, &context->arena, order->row.restarts);
    OrderRecordRow *row = ARENA_NEW(&context->arena, OrderRecordRow);
    *row = (OrderRecordRow){{.id = context->cause.request_id,
                             .fingerprint = context->cause.fingerprint,
                             .refused = reply_is_refusal(reply),
                             .reply = reply,
                             .is_new = true},
                            order->row.name};
    slot_of(context, order, row->record.id)->record = &row->record;
    order->row.kept_until_ms = MAX_OF(order->row.kept_until_ms, context->now_ms + REMEMBER_MS);
    changes_write_row(context, &order->scope, TABLE_ORDER_RECORDS, row, NULL);
}

bool order_has_restarted_since(const Order *order, const RecordRow *record)
{
    Numbers noted = record->reply->transfers;
    return order->row.restarts != (noted.count ? noted.items[0] : 0);
}

static bool has_changed(const Order *order)
{
    return order->scope.has_writes ||
           (order->stored && memcmp(&order->row, order->stored, sizeof order->row) != 0);
}

void orders_write(Context *context)
{
    EACH (Order, order, orders_all(context)) {
        if (!has_changed(order))
            continue;
        buffer_clear(&context->scratch);
        order_lines_add_text(&context->scratch, order->lines);
        order->row.lines = context_keep_scratch(context);
        order->row.forget_ms = order->row.registrations > 0 ? NONE : order->row.kept_until_ms;
        changes_write_row(context, &order->scope, TABLE_ORDERS, &order->row, order->stored);
    }
    journal_keep(&context->journal);
}
