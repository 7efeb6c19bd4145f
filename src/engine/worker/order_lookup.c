#include "worker/order_lookup.h"

#include "base/clock.h"

#define MOST_ADDED_BYTES (8 * MIB)

/* Edits that replace lines hand on ever more events. Past this, the next job waits for them to be
 * decided, and then has the order read. */
#define MOST_INHERITED_EVENTS (2 * MAX_ORDER_PARTS)

/* NULL if no job awaits its events, or there is no memory for them. */
static Job *next_job(const Scheduler *scheduler)
{
    bool has_room = !scheduler->added_bytes ||
                    scheduler->added_bytes + scheduler->event_bytes < MOST_ADDED_BYTES;
    return has_room ? scheduler->awaiting_events : NULL;
}

/* `reading` has ended, or is NULL. */
static bool find_events(const Job *job, OrderReading *reading, Arena *arena, List *events)
{
    const Job *earlier = scheduler_earlier_of_order(job);
    if (!earlier)
        return reading && order_reading_events(reading, job->parsed.request.order, events);
    if (earlier->entry_count > MOST_INHERITED_EVENTS)
        return false;
    *events = scheduler_order_events(earlier, arena);
    return true;
}

static void hand_out_events(Scheduler *scheduler, OrderReading *reading)
{
    Arena arena = {0};
    for (Job *job; (job = next_job(scheduler));) {
        List events = {0};
        if (!find_events(job, reading, &arena, &events))
            break;
        const Job *earlier = scheduler_earlier_of_order(job);
        scheduler_add_events(scheduler, job, events, earlier ? earlier->part_count : events.count);
    }
    arena_free(&arena);
}

static void on_read(Task *task, const Failure *failure)
{
    OrderLookup *lookup = task->owner;
    Worker *worker = lookup->worker;
    lookup->failures = failure ? lookup->failures + 1 : 0;
    if (failure)
        lookup->paused_until_ms = uv_now(worker->loop) + clock_backoff_ms(lookup->failures);
    else
        hand_out_events(&worker->scheduler, &lookup->reading);
    order_reading_free(&lookup->reading);
    lookup->is_reading = false;
}

/* No request for these orders is decided during the reading, since the first for each awaits it. */
static void start_reading(OrderLookup *lookup, const Job *first)
{
    order_reading_init(&lookup->reading);
    for (const Job *job = first; job; job = job->next_awaiting)
        if (!scheduler_earlier_of_order(job) &&
            !order_reading_add(&lookup->reading, job->parsed.request.order))
            break;
    lookup->reading.task.owner = lookup;
    lookup->reading.task.done = on_read;
    lookup->is_reading = true;
    database_submit(lookup->worker->database, &lookup->reading.task);
}

void order_lookup_advance(OrderLookup *lookup)
{
    Worker *worker = lookup->worker;
    hand_out_events(&worker->scheduler, NULL);
    const Job *first = next_job(&worker->scheduler);
    if (first && !scheduler_earlier_of_order(first) && !lookup->is_reading &&
        uv_now(worker->loop) >= lookup->paused_until_ms &&
        database_idle_connections(worker->database))
        start_reading(lookup, first);
}
