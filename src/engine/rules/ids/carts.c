#include "rules/ids/carts.h"

#include <xxhash.h>

#include "base/map.h"
#include "rules/changes.h"
#include "rules/ids/id_filter.h"

#define HASH_BITS 48

typedef struct {
    const char *id;
    List carts; /* CartRow. */
    const Need *need;
    Event *assumed_by;
} IdSlot;

typedef struct Carts {
    Map by_id;    /* IdSlot. */
    List assumed; /* IdSlot. */
} Carts;

int64_t carts_hash_name(const char *event)
{
    return (int64_t)(XXH3_64bits(event, strlen(event)) >> (64 - HASH_BITS));
}

static IdSlot *slot_of(Context *context, const char *id)
{
    if (!context->carts)
        context->carts = ARENA_NEW(&context->arena, Carts);
    IdSlot **slot = (IdSlot **)map_slot(&context->carts->by_id, &context->arena, id);
    if (!*slot) {
        *slot = ARENA_NEW(&context->arena, IdSlot);
        (*slot)->id = id;
    }
    return *slot;
}

static List carts_with_id(const Context *context, const char *id)
{
    const IdSlot *slot = context->carts ? map_get(&context->carts->by_id, id) : NULL;
    return slot ? slot->carts : (List){0};
}

bool carts_have_id(const Context *context, const char *id)
{
    return carts_with_id(context, id).count > 0;
}

static void receive_cart(Context *context, const Need *need, const void *row)
{
    (void)need;
    CartRow *cart = arena_clone(&context->arena, row, sizeof *cart);
    cart->hashes = numbers_parse(&context->arena, cart->event_hashes);
    list_append(&slot_of(context, cart->record.id)->carts, &context->arena, cart);
}

bool carts_need(Context *context, Event *event, const char *id)
{
    IdSlot *slot = slot_of(context, id);
    if (!slot->need)
        slot->need = need_add(
            context, (Need){NEED_CART, .event = event, .receive = receive_cart, .text = id});
    return !slot->need->is_loaded;
}

void carts_assume_new(Context *context, Event *event, const char *id)
{
    IdSlot *slot = slot_of(context, id);
    if (!slot->assumed_by)
        list_append(&context->carts->assumed, &context->arena, slot);
    slot->assumed_by = event;
}

static bool has_name(const CartRow *cart, const Event *event)
{
    int64_t hash = carts_hash_name(event->row.name);
    for (uint32_t i = 0; i < cart->hashes.count; i++)
        if (cart->hashes.items[i] == hash)
            return true;
    return false;
}

static bool is_from_time_of(const CartRow *cart, const Event *event)
{
    return cart->record.is_new || (event->id && event->id <= cart->last_event_id);
}

const RecordRow *carts_find(const Context *context, const Event *event, const char *id)
{
    EACH (const CartRow, cart, carts_with_id(context, id))
        if (is_from_time_of(cart, event) && has_name(cart, event))
            return &cart->record;
    return NULL;
}

bool carts_named_earlier(const Context *context, const Event *event, const char *id,
                         int64_t first_event_id)
{
    EACH (const CartRow, cart, carts_with_id(context, id))
        if (!is_from_time_of(cart, event) && cart->last_event_id >= first_event_id &&
            has_name(cart, event))
            return true;
    return false;
}

void carts_remember(Context *context, Event *const *events, uint32_t event_count,
                    const Reply *reply, int64_t registrations, List kept_for)
{
    CartRow *cart = ARENA_NEW(&context->arena, CartRow);
    *cart = (CartRow){requests_new_record(context, reply, list_last(kept_for)),
                      .kept_for = kept_for, .registrations = registrations, .events = events,
                      .hashes = {ARENA_ARRAY(&context->arena, int64_t, event_count), event_count}};
    if (registrations)
        cart->record.forget_ms = NONE;
    for (uint32_t i = 0; i < event_count; i++) {
        cart->hashes.items[i] = carts_hash_name(events[i]->row.name);
        id_filter_add(events[i], cart->record.id, TABLE_CARTS);
        events[i]->has_writes = true;
    }
    cart->event_hashes = numbers_text(&context->arena, cart->hashes);
    list_append(&slot_of(context, cart->record.id)->carts, &context->arena, cart);
    changes_write_row(context, events[0], TABLE_CARTS, cart, NULL);
}

void carts_check_collisions(Context *context)
{
    EACH (const IdSlot, slot, context->carts ? context->carts->assumed : (List){0})
        need_add(context, (Need){NEED_CART, .event = slot->assumed_by,
                                 .receive = requests_receive_collision, .text = slot->id});
}
