#include "worker/scheduler.h"

#include <stdlib.h>
#include <utlist.h>

#include "rules/limits.h"

#define PARKED_MS 50
#define LINGER_MS 2000

/* Another daemon's transactions come and go in less. */
#define STUCK_MS 900

static ScheduledEvent **list_of(Scheduler *scheduler, ScheduledState state)
{
    switch (state) {
    case SCHEDULED_READY:
        return &scheduler->ready;
    case SCHEDULED_DUE:
        return &scheduler->due;
    case SCHEDULED_PARKED:
        return &scheduler->parked;
    case SCHEDULED_LINGERING:
        return &scheduler->lingering;
    default:
        return NULL;
    }
}

void scheduler_set_state(Scheduler *scheduler, ScheduledEvent *event, ScheduledState state)
{
    ScheduledEvent **old_list = list_of(scheduler, event->state);
    ScheduledEvent **new_list = list_of(scheduler, state);
    if (old_list)
        DL_DELETE(*old_list, event);
    if (new_list)
        DL_APPEND(*new_list, event);
    scheduler->due_count -= event->state == SCHEDULED_DUE;
    scheduler->due_count += state == SCHEDULED_DUE;
    event->state = state;
}

/* It keeps its place if it could go already. */
static void make_ready(Scheduler *scheduler, ScheduledEvent *event)
{
    ScheduledState state = event->entries ? SCHEDULED_READY : SCHEDULED_DUE;
    if (event->state != state)
        scheduler_set_state(scheduler, event, state);
}

static ScheduledEvent *find_or_add_event(Scheduler *scheduler, const char *name)
{
    ScheduledEvent *event;
    size_t length = strlen(name);
    HASH_FIND(hh, scheduler->by_name, name, length, event);
    if (event)
        return event;
    event = memory_zeroed(sizeof *event + length + 1);
    scheduler->event_bytes += sizeof *event + length;
    memcpy(event->name, name, length + 1);
    HASH_ADD_KEYPTR(hh, scheduler->by_name, event->name, length, event);
    return event;
}

void scheduler_note_try(Scheduler *scheduler, ScheduledEvent *event, Hindrance hindrance,
                        uint64_t now_ms)
{
    if (hindrance && !event->hindrance) {
        event->hindered_since_ms = now_ms;
        DL_APPEND2(scheduler->hindered, event, prev_hindered, next_hindered);
    } else if (!hindrance && event->hindrance) {
        DL_DELETE2(scheduler->hindered, event, prev_hindered, next_hindered);
    }
    if (event->hindrance != HINDRANCE_LOCKED)
        event->locked_since_ms = now_ms;
    event->hindrance = hindrance;
    event->tried_ms = now_ms;
    event->is_stuck = hindrance && now_ms - event->hindered_since_ms >= STUCK_MS;
}

static void free_event(Scheduler *scheduler, ScheduledEvent *event)
{
    scheduler_set_state(scheduler, event, SCHEDULED_BLOCKED);
    scheduler_note_try(scheduler, event, HINDRANCE_NONE, 0);
    HASH_DELETE(hh, scheduler->by_name, event);
    scheduler->event_bytes -= sizeof *event + strlen(event->name);
    free(event);
}

/* After any change to an event: it may be able to go now, or be of no more use. */
static void review(Scheduler *scheduler, ScheduledEvent *event)
{
    if (event->state == SCHEDULED_TAKEN)
        return;
    if (event->entries || event->is_due) {
        if (event->state != SCHEDULED_PARKED)
            make_ready(scheduler, event);
    } else if (event->is_stuck) {
        /* Remember that it was stuck, or each claim from a backlog would wait to find out. */
        event->is_stuck = false;
        scheduler_set_state(scheduler, event, SCHEDULED_LINGERING);
    } else {
        free_event(scheduler, event);
    }
}

/* A job that is already in a batch cannot be overtaken, even if it arrived later. */
static void insert_by_arrival(ScheduledEvent *event, JobEntry *entry)
{
    REQUIRE(event->entries || !event->untaken);
    JobEntry *behind = NULL;
    JobEntry *before = event->entries ? event->entries->prev : NULL;
    while (behind != event->untaken && before->job->arrival > entry->job->arrival) {
        behind = before;
        before = before->prev;
    }
    if (behind == event->untaken) {
        event->is_out_of_order |=
            behind != event->entries && before->job->arrival > entry->job->arrival;
        event->untaken = entry;
    }
    DL_PREPEND_ELEM(event->entries, behind, entry);
}

/* The job's array of entries has room for one more. */
static void add_entry(Scheduler *scheduler, Job *job, const char *name)
{
    ScheduledEvent *event = find_or_add_event(scheduler, name);
    if (event->last_added == job->arrival)
        return;
    event->last_added = job->arrival;
    JobEntry *entry = &job->entries[job->entry_count++];
    *entry = (JobEntry){job, event};
    insert_by_arrival(event, entry);
    event->job_count++;
    event->job_bytes += job->scheduled_bytes;
    review(scheduler, event);
}

void scheduler_add(Scheduler *scheduler, Job *job)
{
    const Request *request = &job->parsed.request;
    job->entries = ARENA_ARRAY(&job->arena, JobEntry,
                               request->order ? 1 + request->events.count : request->leaves.count);
    job->arrival = ++scheduler->last_arrival;
    job->scheduled_bytes = job->arena.total_bytes;
    if (request->order) {
        add_entry(scheduler, job, request->order_key);
        EACH (const char, name, request->events)
            add_entry(scheduler, job, name);
        DL_APPEND2(scheduler->awaiting_events, job, prev_awaiting, next_awaiting);
    }
    EACH (const Request, leaf, request->leaves)
        add_entry(scheduler, job, leaf->event);
    scheduler->job_count++;
    scheduler->job_bytes += job->scheduled_bytes;
}

static void stop_awaiting(Scheduler *scheduler, Job *job)
{
    if (job->prev_awaiting)
        DL_DELETE2(scheduler->awaiting_events, job, prev_awaiting, next_awaiting);
    job->prev_awaiting = NULL;
}

/* The events' lists run through the entries, so each list must follow its entry's move. */
static void make_room_for_entries(Job *job, uint32_t more)
{
    JobEntry *old = job->entries;
    job->entries = ARENA_ARRAY(&job->arena, JobEntry, job->entry_count + more);
    for (uint32_t i = 0; i < job->entry_count; i++) {
        JobEntry *entry = &job->entries[i];
        ScheduledEvent *event = old[i].event;
        *entry = (JobEntry){job, event};
        DL_REPLACE_ELEM(event->entries, &old[i], entry);
        if (event->untaken == &old[i])
            event->untaken = entry;
        event->last_added = job->arrival;
    }
}

void scheduler_add_events(Scheduler *scheduler, Job *job, List names, uint32_t part_count)
{
    stop_awaiting(scheduler, job);
    if (names.count)
        make_room_for_entries(job, names.count);
    EACH (const char, name, names)
        add_entry(scheduler, job, name);
    job->part_count = MIN_OF(part_count + job->parsed.request.steps.count, MAX_ORDER_PARTS);
    job->added_bytes += names.count * sizeof(JobEntry);
    scheduler->added_bytes += names.count * sizeof(JobEntry);
    review(scheduler, job->entries[0].event);
}

List scheduler_order_events(const Job *job, Arena *arena)
{
    List names = {0};
    for (uint32_t i = 1; i < job->entry_count; i++)
        list_append(&names, arena, job->entries[i].event->name);
    return names;
}

const Job *scheduler_earlier_of_order(const Job *job)
{
    const JobEntry *entry = &job->entries[0];
    return entry == entry->event->entries ? NULL : entry->prev->job;
}

const Job *scheduler_oldest_job(const ScheduledEvent *event)
{
    const Job *oldest = event->entries ? event->entries->job : NULL;
    for (const JobEntry *entry = event->is_out_of_order ? event->entries : NULL; entry;
         entry = entry->next)
        oldest = entry->job->arrival < oldest->arrival ? entry->job : oldest;
    return oldest;
}

void scheduler_mark_due(Scheduler *scheduler, const char *name)
{
    ScheduledEvent *event = find_or_add_event(scheduler, name);
    event->is_due = true;
    review(scheduler, event);
}

void scheduler_remove(Scheduler *scheduler, Job *job)
{
    for (uint32_t i = 0; i < job->entry_count; i++) {
        JobEntry *entry = &job->entries[i];
        ScheduledEvent *event = entry->event;
        if (event->untaken == entry)
            event->untaken = entry->next;
        DL_DELETE(event->entries, entry);
        event->job_count--;
        event->job_bytes -= job->scheduled_bytes;
        review(scheduler, event);
    }
    stop_awaiting(scheduler, job);
    scheduler->added_bytes -= job->added_bytes;
    scheduler->job_count--;
    scheduler->job_bytes -= job->scheduled_bytes;
}

void scheduler_remove_decided(Scheduler *scheduler, Job *job)
{
    for (uint32_t i = 0; i < job->entry_count; i++)
        scheduler_note_try(scheduler, job->entries[i].event, HINDRANCE_NONE, 0);
    scheduler_remove(scheduler, job);
}

static int compare_arrivals(const JobEntry *a, const JobEntry *b)
{
    return COMPARE(a->job->arrival, b->job->arrival);
}

void scheduler_give_back(Scheduler *scheduler, ScheduledEvent *event, bool parks)
{
    if (--event->batch_count)
        return;
    if (event->is_out_of_order)
        DL_SORT(event->entries, compare_arrivals);
    event->is_out_of_order = false;
    event->untaken = event->entries;
    scheduler_set_state(scheduler, event, parks ? SCHEDULED_PARKED : SCHEDULED_BLOCKED);
    review(scheduler, event);
}

void scheduler_tick(Scheduler *scheduler, uint64_t now_ms)
{
    while (scheduler->parked && now_ms - scheduler->parked->tried_ms >= PARKED_MS)
        make_ready(scheduler, scheduler->parked);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): freeing an event moves the head of its list. */
    while (scheduler->lingering && now_ms - scheduler->lingering->tried_ms >= LINGER_MS)
        free_event(scheduler, scheduler->lingering);
}

void scheduler_clear(Scheduler *scheduler)
{
    while (scheduler->by_name) {
        ScheduledEvent *event = scheduler->by_name;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): uthash moves the head off a freed event. */
        REQUIRE(event->state != SCHEDULED_TAKEN);
        Job *job = event->entries ? event->entries->job : NULL;
        if (job) {
            scheduler_remove(scheduler, job);
            job_free(job);
        } else {
            free_event(scheduler, event);
        }
    }
}
