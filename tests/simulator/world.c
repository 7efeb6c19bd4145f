#include "world.h"

#include <stddef.h>

#include "auditor.h"
#include "follower.h"
#include "protocol/render.h"
#include "rules/orders/orders.h"
#include "rules/overlap.h"
#include "rules/places/recount.h"
#include "rules/places/registrations.h"

#define MOST_IDLE_BATCHES 5000
#define MOST_OVERLAP 4

static int below(World *world, int bound)
{
    return random_below(&world->random, bound);
}

static bool sometimes(World *world, int percent)
{
    return !world->is_orderly && random_percent(&world->random, percent);
}

/* A request about an order counts for every event, as one does whose order has not been read. */
static bool may_be_for(const Request *request, const EventRow *event)
{
    EACH (const Request, leaf, request->leaves)
        if (text_equals(leaf->event, event->name))
            return true;
    return request->order != NULL;
}

static int64_t earliest_push_ms(const World *world, const EventRow *event)
{
    bool is_in_burst = world->finishes_burst[event_number(event)];
    EACH (const Message, message, world->pending)
        is_in_burst = is_in_burst || may_be_for(&message->parsed.request, event);
    return is_in_burst ? world->pushed_ms[event_number(event)] : world->now_ms;
}

static bool is_due(const World *world, const StoredEvent *event)
{
    const EventRow *row = stored_event_row(event);
    return row && (world->finishes_burst[event_number(row)] ||
                   time_has_come(row->due_ms, earliest_push_ms(world, row)));
}

static bool has_work(const World *world)
{
    EACH (const StoredEvent, event, world->store.events)
        if (is_due(world, event))
            return true;
    return false;
}

static void disturb(World *world, Batch *batch)
{
    Budget *budget = &batch->context.budget;
    batch->context.assumes_new_ids = sometimes(world, 50);
    EACH (BatchItem, item, batch->items)
        item->may_be_repeat = sometimes(world, 30);
    if (sometimes(world, 30))
        budget->rows = 1 + below(world, 60);
    if (sometimes(world, 40))
        budget->maintenance = 1 + below(world, 5);
    if (sometimes(world, 10))
        budget->bytes = below(world, 60000);
    if (sometimes(world, 10))
        budget->searching = below(world, 10);
}

static void lock_one_sometimes(World *world, Batch *batch)
{
    if (batch->events.count && sometimes(world, 5))
        ((Event *)batch->events.items[below(world, (int)batch->events.count)])->presence =
            EVENT_LOCKED;
}

/* A request that is alone may lack some of its order's events, and the rules then name them. Among
 * others it has all, or they could overtake it. */
static BatchItem *add_item(World *world, Batch *batch, Message *message, bool is_alone)
{
    const Request *request = &message->parsed.request;
    if (!request->order)
        return batch_add(batch, request);
    List events = {0};
    for (int event = 0; event < EVENT_COUNT; event++) {
        const char *name = arena_format(&batch->context.arena, "e%d", event);
        bool is_named = false;
        EACH (const char, named, request->events)
            is_named |= strcmp(named, name) == 0;
        if (is_named || message->lacked_events || !is_alone || !sometimes(world, 50))
            list_append(&events, &batch->context.arena, name);
    }
    return batch_add_for_order(batch, request, events);
}

/* With the first of the pending messages. */
static void begin(World *world, Batch *batch, List pending, int size)
{
    batch_init(batch, "simulator");
    batch->context.now_ms = world->now_ms;
    EACH (Message, message, pending)
        if ((int)message_index < size)
            add_item(world, batch, message, size == 1)->has_begun = message->has_begun;
    EACH (const StoredEvent, event, world->store.events)
        if (is_due(world, event) && (!batch->items.count || sometimes(world, 30)))
            batch_event(batch, stored_event_row(event)->name);
    EACH (Event, event, batch->events)
        event->earliest_push_ms = earliest_push_ms(world, &event->row);
    disturb(world, batch);
}

static void record_output(World *world, const Context *context)
{
    EACH (const Change, change, context->changes) {
        Buffer *history = &world->histories[event_number(&change->event->row)];
        render_change(history, change, context->now_ms);
        buffer_add_char(history, '\n');
    }
    EACH (const Write, write, context->writes) {
        if (write->table != TABLE_NOTICES || write->kind != WRITE_INSERT)
            continue;
        Buffer *notices = &world->notices[event_number(&write->event->row)];
        render_notice(notices, write->row, 0, context->now_ms);
        buffer_add_char(notices, '\n');
    }
}

static Message *message_of(const BatchItem *item)
{
    return (Message *)((char *)item->request - offsetof(Message, parsed.request));
}

static const char *without_tickets(char *json)
{
    static const char KEY[] = "\"ticket\":\"";
    for (char *at = json; (at = strstr(at, KEY));)
        for (at += strlen(KEY); *at != '"'; at++)
            *at = '*';
    return json;
}

static void take_replies(World *world, Batch *batch, List *pending)
{
    Buffer *json = &batch->context.scratch;
    EACH (const BatchItem, item, batch->items) {
        Message *message = message_of(item);
        message->has_begun |= item->has_begun;
        message->lacked_events |= item->missing_events.count > 0;
        if (!item->reply || message->reply)
            continue;
        buffer_clear(json);
        render_reply(json, message->parsed.request.id, item->reply);
        message->reply = without_tickets(arena_copy_text(&world->store.arena, buffer_text(json)));
        message->ticket = arena_copy_text(&world->store.arena, item->reply->ticket);
    }
    uint32_t kept = 0;
    EACH (Message, message, *pending)
        if (!message->reply)
            pending->items[kept++] = message;
    pending->count = kept;
}

static List registrations_of(World *world, Batch *batch, const Event *event)
{
    if (!event->id || !world->is_orderly)
        return (List){0};
    List rows =
        ((StoredEvent *)world->store.events.items[event->id - 1])->tables[TABLE_REGISTRATIONS];
    return (List){arena_clone(&batch->context.arena, rows.items, rows.count * sizeof(void *)),
                  rows.count};
}

static void audit(World *world, const Event *event, List before, bool limits_users)
{
    const StoredEvent *stored = event->id ? world->store.events.items[event->id - 1] : NULL;
    if (world->fault || !stored || !stored_event_row(stored))
        return;
    world->fault = recount_differences(event).count ? "a recount differs" : audit_rows(stored);
    if (!world->fault && world->is_orderly)
        world->fault = audit_limits(stored, before, limits_users);
}

static void audit_expiries(World *world, const Event *event)
{
    EACH (const Registration, hold, registrations_changed(event))
        if (hold->stored && hold->stored->state == STATE_HELD && hold->row.state == STATE_EXPIRED &&
            hold->row.expires_ms > earliest_push_ms(world, &event->row))
            world->fault = "a hold has ended before a request that was pushed in time";
}

/* An order's line keeps its `override` for a late payment, or for a user who is named later. */
static bool overrides_user_limit(const Batch *batch)
{
    const BatchItem *first = batch->items.count ? batch->items.items[0] : NULL;
    EACH (const OrderLine, line, first && first->order ? first->order->lines : (List){0})
        if (line->overrides & OVERRIDE_USER_LIMIT)
            return true;
    return first && strstr(message_of(first)->json, "user_limit");
}

/* Returns whether it did. */
static bool commit(World *world, Batch *batch, List *pending)
{
    List before[EVENT_COUNT] = {0};
    EACH (const Event, event, batch->events)
        before[event_index] = registrations_of(world, batch, event);
    if (!memory_store_commit(&world->store, batch)) {
        if (!batch->context.assumes_new_ids)
            world->fault = "an id that was looked up was not new";
        return false;
    }
    record_output(world, &batch->context);
    EACH (const Event, event, batch->events)
        audit_expiries(world, event);
    take_replies(world, batch, pending);
    EACH (const Event, event, batch->events)
        if (event->presence != EVENT_LOCKED)
            world->finishes_burst[event_number(&event->row)] =
                event->earliest_push_ms < world->now_ms &&
                batch_outcome(batch, event->row.name).is_unfinished;
    EACH (const Event, event, batch->events)
        audit(world, event, before[event_index], !overrides_user_limit(batch));
    return true;
}

static void decide_alone(World *world, Batch *batch, List pending)
{
    static const int SIZES[] = {0, 1, 1, 2, 2, 5, 20, 200};
    begin(world, batch, pending,
          world->is_orderly ? !has_work(world) : SIZES[below(world, COUNT_OF(SIZES))]);
    lock_one_sometimes(world, batch);
    memory_store_decide(&world->store, batch);
}

/* The open batches are those from `first` up to `end`. Only the first can have its locks. */
typedef struct {
    Batch batches[4 * MOST_OVERLAP];
    int first, end;
    bool has_locks;
    bool has_met_other_writer;
    const char *early_faults[4 * MOST_OVERLAP]; /* Excused only if that batch is thrown away. */
} Chain;

static bool may_add_follower(const Chain *chain)
{
    return chain->end - chain->first < MOST_OVERLAP && chain->end < (int)COUNT_OF(chain->batches) &&
           overlap_may_follow(&chain->batches[chain->end - 1]);
}

/* A small one, since a large one would nearly always need a row that it cannot load early. */
static void add_follower(World *world, Chain *chain, List pending)
{
    uint32_t taken = 0;
    for (int i = chain->first; i < chain->end; i++)
        EACH (const BatchItem, item, chain->batches[i].items)
            taken += !message_of(item)->reply;
    chain->early_faults[chain->end] = NULL;
    Batch *batch = &chain->batches[chain->end++];
    begin(world, batch, (List){pending.items + taken, pending.count - taken}, 1 + below(world, 4));
    overlap_follow(batch, batch - 1);
    memory_store_load_events(&world->store, batch);
}

/* Another daemon that has the same requests, or finds the same events due. It would wait for the
 * orders that a follower has locked or is making. */
static void let_other_writer_in(World *world, Chain *chain, List *pending)
{
    for (int i = chain->first; i < chain->end; i++)
        if (follower_has_order(&chain->batches[i]))
            return;
    chain->has_met_other_writer = true;
    Batch batch;
    decide_alone(world, &batch, *pending);
    commit(world, &batch, pending);
    batch_free(&batch);
}

/* After another writer, a batch may load a row that its copy of the event does not count. Its
 * follower may then use that row's number, but the versions must have both thrown away. */
static void work_early(World *world, Chain *chain, int index)
{
    const char *fault = follower_work_early(&world->store, &chain->batches[index]);
    if (!chain->has_met_other_writer)
        world->fault = fault;
    else if (fault)
        chain->early_faults[index] = fault;
}

static void discard_from(Chain *chain, int first)
{
    while (chain->end > first)
        batch_free(&chain->batches[--chain->end]);
}

/* Takes its locks, or commits. */
static void advance_first(World *world, Chain *chain, List *pending)
{
    Batch *batch = &chain->batches[chain->first];
    bool commits = chain->has_locks;
    chain->has_locks = !commits;
    if (!(commits ? commit(world, batch, pending) : follower_lock(&world->store, batch))) {
        discard_from(chain, chain->first);
    } else if (chain->early_faults[chain->first]) {
        world->fault = chain->early_faults[chain->first];
    } else if (commits) {
        batch_free(batch);
        if (++chain->first < chain->end)
            batch[1].earlier = NULL;
    }
}

/* One batch, and any that follow it, in a random order of their round trips. */
static void run_chain(World *world, List *pending)
{
    Chain chain = {.end = 1, .has_locks = true};
    decide_alone(world, chain.batches, *pending);
    while (chain.first < chain.end) {
        int any = chain.first + (world->is_orderly ? 0 : below(world, chain.end - chain.first));
        if (world->fault || sometimes(world, 4))
            discard_from(&chain, any);
        else if (sometimes(world, 90) && may_add_follower(&chain))
            add_follower(world, &chain, *pending);
        else if ((any > chain.first || !chain.has_locks) && sometimes(world, 85))
            work_early(world, &chain, any);
        else if (!chain.has_locks && sometimes(world, 20))
            let_other_writer_in(world, &chain, pending);
        else
            advance_first(world, &chain, pending);
    }
}

void world_decide(World *world, List messages)
{
    List *pending = &world->pending;
    EACH (const Message, message, messages)
        if (!message->parsed.refusal)
            list_append(pending, &world->store.arena, message);
    EACH (const StoredEvent, event, world->store.events) {
        const EventRow *row = stored_event_row(event);
        if (row)
            world->finishes_burst[event_number(row)] = earliest_push_ms(world, row) < world->now_ms;
    }
    for (int idle = 0; !world->fault && (pending->count || has_work(world));) {
        uint32_t count = pending->count;
        run_chain(world, pending);
        if (sometimes(world, 2))
            memory_store_purge(&world->store);
        idle = pending->count < count ? 0 : idle + 1;
        if (idle == MOST_IDLE_BATCHES)
            world->fault = "no batch gets anywhere";
    }
}

void world_free(World *world)
{
    arena_free(&world->store.arena);
    for (int event = 0; event < EVENT_COUNT; event++) {
        buffer_free(&world->histories[event]);
        buffer_free(&world->notices[event]);
    }
}
