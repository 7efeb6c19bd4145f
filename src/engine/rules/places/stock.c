#include "rules/places/stock.h"

#include "rules/changes.h"

int64_t stock_on_shelf(const EventRow *row)
{
    int64_t capacity = row->settings.capacity;
    return capacity == NONE ? NONE : capacity - row->redeemed - row->incoming;
}

int64_t stock_short(const EventRow *row)
{
    int64_t capacity = row->settings.capacity;
    return capacity == NONE ? 0 : MAX_OF(row->tally.confirmed + row->tally.held - capacity, 0);
}

static bool add_to_limit(Context *context, int64_t *capacity, int64_t amount)
{
    if (*capacity == NONE)
        return false;
    SET(context, *capacity, MAX_OF(*capacity + amount, 0));
    return true;
}

bool stock_add_to_limits(Context *context, Event *event, List options, int64_t amount)
{
    bool is_limited = add_to_limit(context, &event->row.settings.capacity, amount);
    EACH (Option, option, options)
        is_limited |= add_to_limit(context, &option->row.settings.capacity, amount);
    return is_limited;
}

void stock_record_supply(Context *context, Event *event, const char *producer, int64_t amount)
{
    ADD(context, event->row.last_seq, 1);
    RestockRow restock = {event->row.last_seq, producer, amount, context->now_ms};
    changes_write_row(context, event, TABLE_RESTOCKS, ARENA_CLONE(event->arena, restock), NULL);
}

void stock_note_missing(Context *context, Event *event, List options)
{
    SET(context, event->row.goods_missing, event->row.settings.capacity != NONE);
    EACH (Option, option, options)
        SET(context, option->row.goods_missing, option->row.settings.capacity != NONE);
}

/* What is on its way is part of the capacity, so it shrinks if the new one has no room for it. */
void stock_accept_capacity(Event *event)
{
    EventRow *row = &event->row;
    int64_t capacity = row->settings.capacity;
    row->incoming =
        capacity == NONE ? 0 : MIN_OF(row->incoming, MAX_OF(capacity - row->redeemed, 0));
    row->goods_missing = false;
    EACH (Option, option, options_all(event))
        option->row.goods_missing = false;
}

bool stock_lacks_for_sale(Event *event, const RegistrationRow *next, const Option **option)
{
    const EventRow *row = &event->row;
    *option = NULL;
    if (row->goods_missing && row->tally.confirmed + next->quantity > row->settings.capacity)
        return true;
    EACH (const Option, own, options_set(event, next->options)->options) {
        if (own->row.goods_missing &&
            own->row.tally.confirmed + next->quantity > own->row.settings.capacity) {
            *option = own;
            return true;
        }
    }
    return false;
}

bool stock_lacks_for_shipment(const Event *event, int64_t quantity)
{
    const EventRow *row = &event->row;
    return (row->goods_missing || row->incoming) && quantity > stock_on_shelf(row);
}
