#include "rules/overlap.h"

#include "rules/ids/carts.h"
#include "rules/orders/orders.h"
#include "rules/places/user_totals.h"
#include "rules/upkeep.h"

#define NEED(name) (UINT64_C(1) << NEED_##name)

_Static_assert(NEED_KIND_COUNT <= 64, "a kind of need is a bit");

/* For these needs, the key shows whether an earlier batch changes the rows. It is also safe to read
 * them without a lock: if another writer has changed them, no invariant breaks before the batch
 * finds that out. */
#define NEEDS_BY_ID (NEED(REGISTRATION) | NEED(RECORD) | NEED(CART))
#define NEEDS_BY_USER                                                           \
    (NEED(USER_TOTAL) | NEED(USER_COUNTS) | NEED(USER_SUMS) | NEED(USER_LIVE) | \
     NEED(USER_LIVE_PAGE))

/* An order's row is locked as it is loaded, so no other writer changes it afterwards. */
#define NEEDS_BY_ORDER (NEED(ORDER) | NEED(ORDER_RECORD))

/* Options are loaded only for an event that is in no earlier batch. */
#define EARLY_NEEDS (NEEDS_BY_ID | NEEDS_BY_USER | NEEDS_BY_ORDER | NEED(OPTIONS))

static bool is_new(const Event *event)
{
    return event->presence == EVENT_PRESENT && !event->stored->name;
}

static bool is_ready_for_more(const Context *context, const Event *event)
{
    if (event->presence != EVENT_PRESENT)
        return event->presence == EVENT_ABSENT;
    return !is_new(event) && !event->is_postponed && !event->needs_commit &&
           !upkeep_is_unfinished(context, event);
}

bool overlap_may_follow(const Batch *earlier)
{
    const Context *context = &earlier->context;
    if (earlier->stage != BATCH_DONE || context->needed_kinds & ~EARLY_NEEDS ||
        context->assumed_wrongly)
        return false;
    EACH (const BatchItem, item, earlier->items)
        if (!item->reply)
            return false;
    EACH (const Event, event, earlier->events)
        if (!is_ready_for_more(context, event))
            return false;
    return true;
}

/* NULL unless that batch has the event. */
static const Event *event_in(const Batch *batch, const Event *event)
{
    const Event *found = map_get(&batch->events_by_name, event->row.name);
    return found && found->presence == EVENT_PRESENT ? found : NULL;
}

void overlap_follow(Batch *batch, const Batch *earlier)
{
    Context *context = &batch->context;
    batch->earlier = earlier;
    EACH (Event, event, batch->events) {
        const Event *latest = NULL;
        for (const Batch *open = earlier; open && !latest; open = open->earlier)
            latest = event_in(open, event);
        if (!latest)
            continue;
        EventRow row = latest->row;
        row.name = event->row.name;
        row.queue = arena_copy_text(&context->arena, row.queue);
        event_load(event, latest->id, &row);
        options_take_over(context, event, latest);
    }
}

static bool has_met_id(const Batch *batch, const Event *event, const char *id)
{
    return carts_have_id(&batch->context, id) ||
           (event && (registrations_find(event, id) || requests_find_record(event, id)));
}

static bool may_change_rows(const Batch *earlier, const Need *need)
{
    uint64_t kind = UINT64_C(1) << need->kind;
    if (kind & NEEDS_BY_ORDER)
        return orders_have(&earlier->context, need->event->row.name);
    const Event *event = event_in(earlier, need->event);
    if (kind & NEEDS_BY_ID)
        return has_met_id(earlier, event, need->text);
    return event && (!(kind & NEEDS_BY_USER) || user_totals_may_have_changed(event, need->text));
}

bool overlap_may_load(const Batch *batch)
{
    if (batch->context.needed_kinds & ~EARLY_NEEDS)
        return false;
    for (const Batch *earlier = batch->earlier; earlier; earlier = earlier->earlier)
        EACH (const Need, need, batch->context.needs)
            if (may_change_rows(earlier, need))
                return false;
    return true;
}

static bool shares_an_id(const Batch *earlier, const BatchItem *item)
{
    EACH (const Request, leaf, item->request->leaves) {
        const Event *event = event_in(earlier, item->events[leaf_index]);
        if (event && (has_met_id(earlier, event, item->request->id) ||
                      (leaf != item->request && has_met_id(earlier, event, leaf->id))))
            return true;
    }
    return false;
}

/* The names of an order's parts do not follow from its request alone. */
static bool shares_a_part_name(const Batch *earlier, const Event *event)
{
    const Event *same = event_in(earlier, event);
    EACH (const Registration, made, same ? registrations_changed(event) : (List){0})
        if (made->row.order && has_met_id(earlier, same, made->row.name))
            return true;
    return false;
}

/* The database cannot see an id that is not committed. And if both batches inserted it, the earlier
 * might wait for this one's row, while this one waits for the earlier's commit. */
bool overlap_may_write(const Batch *batch)
{
    EACH (const Event, event, batch->events)
        if (is_new(event))
            return false;
    for (const Batch *earlier = batch->earlier; earlier; earlier = earlier->earlier) {
        EACH (const BatchItem, item, batch->items)
            if (shares_an_id(earlier, item))
                return false;
        EACH (const Event, event, batch->context.orders ? batch->events : (List){0})
            if (shares_a_part_name(earlier, event))
                return false;
    }
    return true;
}

/* Their keys follow from ids that were loaded early, or found to be in no earlier batch. */
bool overlap_is_early_table(TableId table)
{
    return table == TABLE_REGISTRATIONS || table == TABLE_RECORDS || table == TABLE_CARTS ||
           table == TABLE_TIMERS || table == TABLE_ORDERS || table == TABLE_ORDER_RECORDS;
}

bool overlap_is_current(const Event *event, int64_t id, int64_t version)
{
    return event->id == id && event->stored->version == version;
}
