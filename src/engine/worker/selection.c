#include "worker/selection.h"

#include <utlist.h>

#include "rules/limits.h"

#define BATCH_BYTES (4 * MIB)

/* From this many jobs, a commit of its own costs an event little, and spares the others its wait.
 */
#define BUSY_EVENT_JOBS 64

/* Their names must fit into LARGEST_PACKET_BYTES. */
#define BATCH_EVENTS 6000

/* A transaction's budget gives each of this many events two expiries. */
#define DUE_BATCH_EVENTS 1000

/* In these two, a limit of 0 is none. */
static uint32_t tighter(uint32_t a, uint32_t b)
{
    return a && b ? MIN_OF(a, b) : a + b;
}

static bool is_below(uint32_t count, uint32_t limit)
{
    return !limit || count < limit;
}

void selection_halve(const BatchSelection *selection)
{
    EACH (Job, job, selection->jobs)
        job->batch_limit = (selection->jobs.count + 1) / 2;
    EACH (ScheduledEvent, event, selection->events)
        event->batch_limit = (tighter(selection->events.count, event->batch_limit) + 1) / 2;
}

void selection_note_commit(ScheduledEvent *event, bool is_unfinished, uint32_t unfinished_count)
{
    uint32_t limit = is_unfinished ? (unfinished_count + 1) / 2 : 0;
    event->is_due = is_unfinished;
    event->has_repeat = false;
    event->goes_alone = limit == 1;
    event->batch_limit = limit > 1 ? limit : 0;
}

static void take_event(Scheduler *scheduler, ScheduledEvent *event, BatchSelection *selection)
{
    if (event->last_batch == selection->number)
        return;
    scheduler_set_state(scheduler, event, SCHEDULED_TAKEN);
    event->batch_count++;
    event->last_batch = selection->number;
    event->chain = selection->chain;
    event->goes_alone = false;
    list_append(&selection->events, selection->arena, event);
    selection->has_repeat |= event->has_repeat;
    selection->event_limit = tighter(selection->event_limit, event->batch_limit);
    selection->event_rows += !is_order_key(event->name);
    selection->is_full |=
        selection->event_rows >= (selection->takes_due ? DUE_BATCH_EVENTS : BATCH_EVENTS);
}

/* Jobs behind a long piece of work would be loaded for each of its transactions, in vain. */
static bool offers_only_first(const ScheduledEvent *event)
{
    return event->is_stuck && event->hindrance == HINDRANCE_UNFINISHED;
}

static bool is_next_everywhere(const Job *job, const BatchSelection *selection)
{
    if (job->prev_awaiting)
        return false;
    for (uint32_t i = 0; i < job->entry_count; i++) {
        const ScheduledEvent *event = job->entries[i].event;
        if (event->untaken != &job->entries[i] ||
            (event->untaken != event->entries && offers_only_first(event)) ||
            (event->state == SCHEDULED_TAKEN && event->chain != selection->chain) ||
            (event->hindrance && selection->follows) ||
            (event->state == SCHEDULED_PARKED && !selection->waits))
            return false;
    }
    return true;
}

/* A request about an order costs as a cart with a step for each part does, and the order's own
 * rows as one more request. */
static uint32_t weight_of(const Job *job)
{
    return request_weight(&job->parsed.request) + job->part_count / STEPS_PER_WEIGHT;
}

/* An event's row takes about as much memory as a step does. */
static bool has_room_for(const BatchSelection *selection, const Job *job)
{
    if (!selection->jobs.count)
        return true;
    return is_below(selection->jobs.count, tighter(selection->job_limit, job->batch_limit)) &&
           selection->bytes + job->arena.total_bytes <= BATCH_BYTES &&
           selection->weight + selection->event_rows / STEPS_PER_WEIGHT + weight_of(job) <=
               BATCH_WEIGHT;
}

/* If the job names several events, their lists have moved up, and are added to `moved`. */
static void take_job(Scheduler *scheduler, Job *job, BatchSelection *selection, List *moved)
{
    for (uint32_t i = 0; i < job->entry_count; i++) {
        ScheduledEvent *event = job->entries[i].event;
        take_event(scheduler, event, selection);
        event->untaken = event->untaken->next;
        if (job->entry_count > 1)
            list_append(moved, selection->arena, event);
    }
    list_append(&selection->jobs, selection->arena, job);
    selection->joining_jobs += job->entry_count > 1;
    selection->weight += weight_of(job);
    selection->bytes += job->arena.total_bytes;
    selection->job_limit = tighter(selection->job_limit, job->batch_limit);
    selection->is_full |= !is_below(selection->jobs.count, selection->job_limit);
}

static void take_from(Scheduler *scheduler, ScheduledEvent *first, BatchSelection *selection)
{
    List moved = {0};
    list_append(&moved, selection->arena, first);
    if (first->is_due)
        take_event(scheduler, first, selection);
    for (uint32_t i = 0; i < moved.count; i++) {
        ScheduledEvent *event = moved.items[i];
        while (!selection->is_full && event->untaken &&
               is_next_everywhere(event->untaken->job, selection)) {
            if (has_room_for(selection, event->untaken->job))
                take_job(scheduler, event->untaken->job, selection, &moved);
            else
                selection->is_full = true;
        }
    }
    if (first->state != SCHEDULED_TAKEN && !selection->is_full)
        scheduler_set_state(scheduler, first, SCHEDULED_BLOCKED);
}

static bool needs_own_batch(const ScheduledEvent *event)
{
    return event->goes_alone || event->job_count >= BUSY_EVENT_JOBS;
}

static bool may_join(const BatchSelection *selection, const ScheduledEvent *event)
{
    if (event->state != SCHEDULED_READY && event->state != SCHEDULED_DUE)
        return false;
    if (needs_own_batch(event))
        return !selection->events.count && !selection->follows;
    return !selection->spares_quiet &&
           is_below(selection->events.count, tighter(selection->event_limit, event->batch_limit));
}

/* So that a job which waits for several of the batch's events is counted once. */
static bool is_first_in(const JobEntry *entry, const BatchSelection *selection)
{
    const JobEntry *first = entry->job->entries;
    while (first->event->last_batch != selection->number && first != entry)
        first++;
    return first == entry;
}

bool selection_has_jobs_behind(const BatchSelection *selection, size_t count)
{
    EACH (const ScheduledEvent, event, selection->events)
        for (const JobEntry *entry = event->untaken; entry; entry = entry->next)
            if (!entry->job->prev_awaiting && is_first_in(entry, selection) && --count == 0)
                return true;
    return false;
}

/* Taking one event can take others off the list, so this goes by a copy of it. */
static void take_listed(Scheduler *scheduler, ScheduledEvent *first, BatchSelection *selection)
{
    List ready = {0};
    ScheduledEvent *listed;
    DL_FOREACH (first, listed)
        list_append(&ready, selection->arena, listed);
    EACH (ScheduledEvent, event, ready) {
        if (!may_join(selection, event))
            continue;
        selection->is_shared = !needs_own_batch(event);
        take_from(scheduler, event, selection);
        if (selection->is_full || (!selection->is_shared && selection->events.count))
            break;
    }
}

/* Quiet events wait while a crowd of carts is under way, so its follower takes them first. */
static void take_behind(Scheduler *scheduler, BatchSelection *selection)
{
    if (selection_is_crowd(selection->follows))
        take_listed(scheduler, scheduler->ready, selection);
    selection->is_shared = selection->follows->is_shared;
    EACH (ScheduledEvent, event, selection->follows->events)
        if (event->untaken && !event->is_due && !selection->is_full)
            take_from(scheduler, event, selection);
}

bool selection_make(Scheduler *scheduler, BatchSelection *selection)
{
    selection->number = ++scheduler->last_batch;
    selection->chain = selection->follows ? selection->follows->chain : selection->number;
    if (selection->follows)
        take_behind(scheduler, selection);
    else if (!selection->waits)
        take_listed(scheduler, selection->takes_due ? scheduler->due : scheduler->ready, selection);
    while (selection->waits && scheduler->parked && !selection->events.count)
        take_from(scheduler, scheduler->parked, selection);
    return selection->events.count;
}
