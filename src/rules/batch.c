#include "rules/batch.h"

#include "rules/decide.h"
#include "rules/expiry.h"
#include "rules/ids.h"
#include "rules/plan.h"
#include "rules/pool.h"
#include "rules/recount.h"
#include "rules/waitlist.h"

void batch_init(Batch *batch, const char *queue)
{
    *batch = (Batch){.queue = queue, .chores_left = BATCH_CHORES};
}

void batch_free(Batch *batch)
{
    arena_free(&batch->arena);
    journal_free(&batch->journal);
    buffer_free(&batch->scratch);
}

Event *batch_event(Batch *batch, const char *name)
{
    Event **slot = (Event **)map_slot(&batch->events_by_name, &batch->arena, name);
    if (!*slot) {
        Event *event = *slot = ARENA_NEW(&batch->arena, Event);
        event->batch = batch;
        event->name = name;
        event->counts.next_timer_ms = event->counts.due_ms = event->expiry.later_ms = NONE;
        list_append(&batch->events, &batch->arena, event);
    }
    return *slot;
}

BatchItem *batch_add(Batch *batch, const Request *request)
{
    BatchItem *item = ARENA_NEW(&batch->arena, BatchItem);
    item->request = request;
    item->events = ARENA_ARRAY(&batch->arena, Event *, request->parts.count);
    EACH (const Request, part, request->parts)
        item->events[part_index] = batch_event(batch, part->event);
    list_append(&batch->items, &batch->arena, item);
    return item;
}

bool batch_is_full(const Batch *batch)
{
    return batch->made_progress &&
           (batch->reply_bytes > BATCH_REPLY_BYTES || batch->lanes_walked > BATCH_LANES_WALKED);
}

/* The order is always: expire all that is due, promote, and only then decide. */
static bool catch_up(Event *event)
{
    if (event->presence != EVENT_PRESENT)
        return event->presence == EVENT_ABSENT;
    if (event->postponed)
        return false;
    recount_apply(event);
    if (event->batch->only_recounts)
        return false;
    pool_reconcile(event);
    return expiry_run(event) && waitlist_serve(event);
}

/* A request that has to wait holds back the later ones on every event that it names. */
static void try_entry(Batch *batch, BatchItem *item)
{
    uint32_t event_count = item->request->parts.count;
    bool can_go = !batch_is_full(batch);
    for (uint32_t i = 0; i < event_count; i++)
        can_go &= !item->events[i]->stalled;
    if (can_go)
        item->reply = decide(item);
    batch->made_progress |= item->reply != NULL;
    for (uint32_t i = 0; i < event_count; i++)
        item->events[i]->stalled = !item->reply || !waitlist_serve(item->events[i]);
}

static void close_event(Event *event)
{
    if (event->presence != EVENT_PRESENT || event->postponed)
        return;
    expiry_set_timers(event);
    event->counts.due_ms =
        event_is_unfinished(event) ? event->batch->now_ms : event->counts.next_timer_ms;
    ids_want_proof(event);
}

bool batch_advance(Batch *batch)
{
    batch->round++;
    batch->wants_rows = false;
    EACH (Event, event, batch->events)
        event->wants = (Wants){0};

    if (!batch->is_planned) {
        plan_loads(batch);
        if (batch->wants_rows)
            return false;
        batch->is_planned = true;
    }

    EACH (Event, event, batch->events)
        event->stalled = !catch_up(event);
    EACH (BatchItem, item, batch->items)
        if (!item->reply)
            try_entry(batch, item);
    if (batch->wants_rows)
        return false;

    EACH (Event, event, batch->events)
        close_event(event);
    return true;
}

EventOutcome batch_outcome(const Batch *batch, const char *name)
{
    const Event *event = map_get(&batch->events_by_name, name);
    return (EventOutcome){.was_locked = event->presence == EVENT_LOCKED,
                          .is_unfinished = event_is_unfinished(event),
                          .has_notices = event->notices.count > 0};
}
