#include "rules/batch.h"

#include "rules/ids/carts.h"
#include "rules/kinds/kinds.h"
#include "rules/line/lottery.h"
#include "rules/line/waitlist.h"
#include "rules/orders/orders.h"
#include "rules/places/recount.h"
#include "rules/upkeep.h"

/* Load the rows of this many items first. Their size tells us how many more fit in the budget. */
#define FIRST_PREFETCHED_ITEMS 64U

/* About what a loaded option takes. */
#define OPTION_BYTES 384

/* The index of gaps takes about as much for this many runs as an option does. */
#define RUNS_PER_BASIC_ROW 32

/* If the events' basics would take more than one part in this many of the budget's rows, they are
 * loaded first, and do not count against the budget. */
#define LARGE_BASICS_SHARE 40

/* Each of those basic rows adds this much to the budget for searching. Otherwise an event would
 * load many lanes, and walk them only once. */
#define SEARCHING_PER_BASIC_ROW 128

void batch_init(Batch *batch, const char *queue)
{
    *batch = (Batch){.context = {.queue = queue, .budget = USUAL_BUDGET}};
}

void batch_free(Batch *batch)
{
    arena_free(&batch->context.arena);
    journal_free(&batch->context.journal);
    buffer_free(&batch->context.scratch);
}

Event *batch_event(Batch *batch, const char *name)
{
    Arena *arena = &batch->context.arena;
    Event *event = map_get(&batch->events_by_name, name);
    if (event)
        return event;
    if (is_order_key(name)) {
        event = &orders_find(&batch->context, name + 1)->scope;
        *map_slot(&batch->events_by_name, arena, arena_copy_text(arena, name)) = event;
        return event;
    }
    event = ARENA_NEW(arena, Event);
    event_init(event, arena, arena_copy_text(arena, name));
    *map_slot(&batch->events_by_name, arena, event->row.name) = event;
    list_append(&batch->events, arena, event);
    return event;
}

static BatchItem *add_item(Batch *batch, const Request *request, uint32_t event_count)
{
    Arena *arena = &batch->context.arena;
    BatchItem *item = ARENA_NEW(arena, BatchItem);
    *item = (BatchItem){request, ARENA_ARRAY(arena, Event *, event_count), event_count};
    list_append(&batch->items, arena, item);
    return item;
}

BatchItem *batch_add(Batch *batch, const Request *request)
{
    BatchItem *item = add_item(batch, request, request->leaves.count);
    EACH (const Request, leaf, request->leaves)
        item->events[leaf_index] = batch_event(batch, leaf->event);
    return item;
}

BatchItem *batch_add_for_order(Batch *batch, const Request *request, List events)
{
    BatchItem *item = add_item(batch, request, events.count);
    item->order = orders_find(&batch->context, request->order);
    EACH (const char, name, events)
        item->events[name_index] = batch_event(batch, name);
    return item;
}

static bool is_in_play(const Event *event)
{
    return event->presence == EVENT_PRESENT && !event->is_postponed;
}

static bool is_too_slow_to_share(const Batch *batch, const Event *event)
{
    bool reads_all = event->row.settings.recount || lottery_is_hashing(&batch->context, event);
    return batch->is_shared && batch->events.count > 1 && reads_all && recount_is_slow(event);
}

/* A guess, since no row holds the number of lanes. Lanes are many only where the line is long and
 * there are many options to combine. */
static int64_t likely_basic_rows(const Event *event)
{
    int64_t options = event->row.option_count;
    return options + MIN_OF(event_line_length(event), options * options) +
           event->row.run_count / RUNS_PER_BASIC_ROW;
}

/* Postpones the events whose basics do not fit in this transaction. The first request's events come
 * first and are not postponed for their size, so that request can always be decided. */
static void begin(Batch *batch)
{
    Context *context = &batch->context;
    int64_t likely_rows = 0;
    int64_t option_rows = 0;
    int64_t longest_line = 0;
    const BatchItem *first = batch->items.count ? batch->items.items[0] : NULL;
    uint32_t certain_events = MAX_OF(first ? first->event_count : 0, (uint32_t)MAX_STEPS);
    EACH (Event, event, batch->events) {
        event->kind = kind_of(&event->row.settings);
        int64_t rows = likely_basic_rows(event);
        likely_rows += rows;
        event->is_postponed = is_too_slow_to_share(batch, event) ||
                              (rows && likely_rows > context->budget.rows / 4 &&
                               event_index >= certain_events && !batch->only_recounts);
        option_rows += event->is_postponed ? 0 : event->row.option_count;
        longest_line = MAX_OF(longest_line, event_line_length(event));
    }
    batch->has_large_basics =
        MAX_OF(likely_rows, longest_line) > context->budget.rows / LARGE_BASICS_SHARE;
    context->event_count = MAX_OF(batch->events.count, 1U);
    context->event_bytes = (int64_t)context->arena.total_bytes;
    batch->basic_rows = option_rows;
    batch->basic_bytes = context->event_bytes + option_rows * (int64_t)OPTION_BYTES;
    batch->item_limit = batch->items.count;
    batch->prefetched_items = FIRST_PREFETCHED_ITEMS;
}

static void need_basics(Batch *batch)
{
    EACH (Event, event, batch->events)
        if (is_in_play(event))
            upkeep_need_basics(&batch->context, event, batch->only_recounts);
}

/* Every transaction on an event loads its basics. If large basics counted against the budget, each
 * transaction would have room for one request, and the next would load them again. */
static void load_large_basics(Batch *batch)
{
    Context *context = &batch->context;
    if (!batch->has_large_basics)
        return;
    need_basics(batch);
    if (context->needs.count)
        return;
    context->budget.searching += SEARCHING_PER_BASIC_ROW * context->spent.rows;
    context->spent.rows = batch->basic_rows = batch->basic_bytes = context->event_bytes = 0;
    context->spent.bytes = -(int64_t)context->arena.total_bytes;
}

/* How many items a third of the budget is enough for, if they cost as those so far did. */
static uint32_t affordable_items(const Batch *batch)
{
    const Context *context = &batch->context;
    int64_t by_rows = context->budget.rows / 3 * batch->prefetched_items /
                      MAX_OF(context->spent.rows - batch->basic_rows, 1);
    int64_t by_bytes = context->budget.bytes / 3 * batch->prefetched_items /
                       MAX_OF(context_spent_bytes(context) - batch->basic_bytes, 1);
    return (uint32_t)MIN_OF(MIN_OF(by_rows, by_bytes), batch->items.count);
}

/* The rules would ask for each row as they came to it, a round trip at a time. This asks at once
 * for all that they are likely to need. Some rows show which others are, so it runs again until it
 * needs nothing more. */
static void prefetch(Batch *batch)
{
    Context *context = &batch->context;
    need_basics(batch);
    for (uint32_t i = 0; i < batch->item_limit; i++) {
        if (i == batch->prefetched_items && context->needs.count)
            return;
        if (i == batch->prefetched_items)
            batch->item_limit = batch->prefetched_items = MAX_OF(affordable_items(batch), i);
        if (i == batch->item_limit)
            return;
        uint32_t need_count = context->needs.count;
        bool had_room = context_may_prefetch(context);
        decide_prefetch(context, batch->items.items[i]);
        if (!had_room && context->needs.count > need_count)
            batch->item_limit = i + 1;
    }
}

static bool can_take_requests(Context *context, Event *event)
{
    if (event->presence == EVENT_ABSENT)
        return true;
    return is_in_play(event) && upkeep_catch_up(context, event) == DECIDED;
}

/* A request that has to wait holds back the later ones on every event that it names. */
static void try_item(Context *context, BatchItem *item)
{
    uint32_t event_count = item->event_count;
    bool goes = !context_is_spent(context) && !(item->order && item->order->scope.is_blocked);
    for (uint32_t i = 0; i < event_count; i++)
        goes &= !item->events[i]->is_blocked;
    goes = goes && decide(context, item) == DECIDED;
    if (item->order)
        item->order->scope.is_blocked = !goes;
    for (uint32_t i = 0; i < event_count; i++) {
        Event *event = item->events[i];
        event->is_blocked =
            !goes || event->needs_commit || waitlist_serve(context, event) != DECIDED;
    }
}

static void decide_items(Batch *batch)
{
    Context *context = &batch->context;
    EACH (Event, event, batch->events) {
        if (!batch->only_recounts)
            event->is_blocked = !can_take_requests(context, event);
        else if (is_in_play(event))
            upkeep_recount(context, event);
    }
    EACH (Order, order, orders_all(context))
        order->scope.is_blocked = false;
    for (uint32_t i = 0; i < batch->item_limit; i++)
        if (!((BatchItem *)batch->items.items[i])->reply)
            try_item(context, batch->items.items[i]);
}

static void need_for_writing(Batch *batch)
{
    EACH (Event, event, batch->events)
        if (is_in_play(event))
            upkeep_need_for_writing(&batch->context, event);
}

Outcome batch_advance(Batch *batch)
{
    static void (*const STAGES[BATCH_DONE])(Batch *) = {
        [BATCH_NEW] = begin,
        [BATCH_LOADING_BASICS] = load_large_basics,
        [BATCH_PREFETCHING] = prefetch,
        [BATCH_DECIDING] = decide_items,
        [BATCH_CLOSING] = need_for_writing,
    };
    Context *context = &batch->context;
    needs_end_round(context);
    for (; batch->stage < BATCH_DONE; batch->stage++) {
        STAGES[batch->stage](batch);
        if (context->needs.count)
            return NEEDS_ROWS;
    }
    EACH (Event, event, batch->events)
        if (is_in_play(event))
            upkeep_write(context, event);
    orders_write(context);
    carts_check_collisions(context);
    return DECIDED;
}

EventOutcome batch_outcome(const Batch *batch, const char *name)
{
    const Event *event = map_get(&batch->events_by_name, name);
    if (event->presence != EVENT_PRESENT)
        return (EventOutcome){.was_locked = event->presence == EVENT_LOCKED};
    return (EventOutcome){.is_unfinished = event->is_postponed
                                               ? is_too_slow_to_share(batch, event)
                                               : upkeep_is_unfinished(&batch->context, event),
                          .has_notices = event->row.last_notice > event->stored->last_notice,
                          .has_changes = event->row.last_change > event->stored->last_change};
}
