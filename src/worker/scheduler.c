#include "worker/scheduler.h"

#include <stdlib.h>
#include <utlist.h>

#include "rules/limits.h"

#define PARKED_MS 50
#define LINGER_MS 2000
#define BATCH_BYTES (4 * MIB)

/* Another daemon's transactions come and go in less. */
#define STUCK_MS 900

/* From this many jobs, a commit of its own costs a queue little, and spares the others its wait. */
#define BUSY_QUEUE_JOBS 64

/* A transaction's budget gives each of this many events two expiries. */
#define DUE_BATCH_QUEUES 1000

static EventQueue **list_of(Scheduler *scheduler, EventQueueState state)
{
    switch (state) {
    case EVENT_QUEUE_READY:
        return &scheduler->ready;
    case EVENT_QUEUE_DUE:
        return &scheduler->due;
    case EVENT_QUEUE_PARKED:
        return &scheduler->parked;
    case EVENT_QUEUE_LINGERING:
        return &scheduler->lingering;
    default:
        return NULL;
    }
}

static void set_state(Scheduler *scheduler, EventQueue *queue, EventQueueState state)
{
    EventQueue **old_list = list_of(scheduler, queue->state);
    EventQueue **new_list = list_of(scheduler, state);
    if (old_list)
        DL_DELETE(*old_list, queue);
    if (new_list)
        DL_APPEND(*new_list, queue);
    scheduler->due_count -= queue->state == EVENT_QUEUE_DUE;
    scheduler->due_count += state == EVENT_QUEUE_DUE;
    queue->state = state;
}

/* It keeps its place if it could go already. */
static void make_ready(Scheduler *scheduler, EventQueue *queue)
{
    EventQueueState state = queue->entries ? EVENT_QUEUE_READY : EVENT_QUEUE_DUE;
    if (queue->state != state)
        set_state(scheduler, queue, state);
}

static EventQueue *queue_for(Scheduler *scheduler, const char *event)
{
    EventQueue *queue;
    size_t length = strlen(event);
    HASH_FIND(hh, scheduler->by_name, event, length, queue);
    if (queue)
        return queue;
    queue = memory_zeroed(sizeof *queue + length + 1);
    memcpy(queue->name, event, length + 1);
    HASH_ADD_KEYPTR(hh, scheduler->by_name, queue->name, length, queue);
    return queue;
}

void scheduler_note_try(Scheduler *scheduler, EventQueue *queue, Hindrance hindrance,
                        uint64_t now_ms)
{
    if (hindrance && !queue->hindrance) {
        queue->hindered_since_ms = now_ms;
        DL_APPEND2(scheduler->hindered, queue, prev_hindered, next_hindered);
    } else if (!hindrance && queue->hindrance) {
        DL_DELETE2(scheduler->hindered, queue, prev_hindered, next_hindered);
    }
    if (queue->hindrance != HINDRANCE_LOCKED)
        queue->locked_since_ms = now_ms;
    queue->hindrance = hindrance;
    queue->tried_ms = now_ms;
    queue->is_stuck = hindrance && now_ms - queue->hindered_since_ms >= STUCK_MS;
}

static void free_queue(Scheduler *scheduler, EventQueue *queue)
{
    set_state(scheduler, queue, EVENT_QUEUE_BLOCKED);
    scheduler_note_try(scheduler, queue, HINDRANCE_NONE, 0);
    HASH_DELETE(hh, scheduler->by_name, queue);
    free(queue);
}

/* After any change to a queue: it may be able to go now, or be of no more use. */
static void review(Scheduler *scheduler, EventQueue *queue)
{
    if (queue->state == EVENT_QUEUE_TAKEN)
        return;
    if (queue->entries || queue->is_due) {
        if (queue->state != EVENT_QUEUE_PARKED)
            make_ready(scheduler, queue);
    } else if (queue->is_stuck) {
        /* Remember that it was stuck, or each claim from a backlog would wait to find out. */
        queue->is_stuck = false;
        set_state(scheduler, queue, EVENT_QUEUE_LINGERING);
    } else {
        free_queue(scheduler, queue);
    }
}

static bool is_last_in(const Job *job, const EventQueue *queue)
{
    return queue->entries && queue->entries->prev->job == job;
}

void scheduler_add(Scheduler *scheduler, Job *job)
{
    List parts = job->parsed.request.leaves;
    job->entries = ARENA_ARRAY(&job->arena, QueueEntry, parts.count);
    EACH (const Request, part, parts) {
        EventQueue *queue = queue_for(scheduler, part->event);
        if (is_last_in(job, queue))
            continue;
        QueueEntry *entry = &job->entries[job->entry_count++];
        *entry = (QueueEntry){job, queue};
        DL_APPEND(queue->entries, entry);
        if (!queue->untaken)
            queue->untaken = entry;
        queue->job_count++;
        queue->job_bytes += job->arena.total_bytes;
        review(scheduler, queue);
    }
    scheduler->job_count++;
    scheduler->job_bytes += job->arena.total_bytes;
}

void scheduler_mark_due(Scheduler *scheduler, const char *event)
{
    EventQueue *queue = queue_for(scheduler, event);
    queue->is_due = true;
    review(scheduler, queue);
}

void scheduler_remove(Scheduler *scheduler, Job *job)
{
    for (uint32_t i = 0; i < job->entry_count; i++) {
        QueueEntry *entry = &job->entries[i];
        EventQueue *queue = entry->queue;
        if (queue->untaken == entry)
            queue->untaken = entry->next;
        DL_DELETE(queue->entries, entry);
        queue->job_count--;
        queue->job_bytes -= job->arena.total_bytes;
        review(scheduler, queue);
    }
    scheduler->job_count--;
    scheduler->job_bytes -= job->arena.total_bytes;
}

void scheduler_remove_decided(Scheduler *scheduler, Job *job)
{
    for (uint32_t i = 0; i < job->entry_count; i++)
        scheduler_note_try(scheduler, job->entries[i].queue, HINDRANCE_NONE, 0);
    scheduler_remove(scheduler, job);
}

/* In these two, a limit of 0 is none. */
static uint32_t tighter(uint32_t a, uint32_t b)
{
    return a && b ? MIN_OF(a, b) : a + b;
}

static bool is_below(uint32_t count, uint32_t limit)
{
    return !limit || count < limit;
}

void scheduler_halve(const BatchSelection *selection)
{
    EACH (Job, job, selection->jobs)
        job->batch_limit = (selection->jobs.count + 1) / 2;
    EACH (EventQueue, queue, selection->queues)
        queue->batch_limit = (tighter(selection->queues.count, queue->batch_limit) + 1) / 2;
}

void scheduler_note_commit(EventQueue *queue, bool is_unfinished, uint32_t unfinished_count)
{
    uint32_t limit = is_unfinished ? (unfinished_count + 1) / 2 : 0;
    queue->is_due = is_unfinished;
    queue->has_repeat = false;
    queue->goes_alone = limit == 1;
    queue->batch_limit = limit > 1 ? limit : 0;
}

static void take_queue(Scheduler *scheduler, EventQueue *queue, BatchSelection *selection)
{
    if (queue->state == EVENT_QUEUE_TAKEN)
        return;
    set_state(scheduler, queue, EVENT_QUEUE_TAKEN);
    queue->selection = selection;
    queue->goes_alone = false;
    list_append(&selection->queues, selection->arena, queue);
    selection->has_repeat |= queue->has_repeat;
    selection->queue_limit = tighter(selection->queue_limit, queue->batch_limit);
    selection->is_full |=
        selection->queues.count >= (selection->takes_due ? DUE_BATCH_QUEUES : BATCH_WEIGHT);
}

/* Jobs behind a long piece of work would be loaded for each of its transactions, in vain. */
static bool offers_only_first(const EventQueue *queue)
{
    return queue->is_stuck && queue->hindrance == HINDRANCE_UNFINISHED;
}

static bool is_next_everywhere(const Job *job, const BatchSelection *selection)
{
    for (uint32_t i = 0; i < job->entry_count; i++) {
        const EventQueue *queue = job->entries[i].queue;
        if (queue->untaken != &job->entries[i] ||
            (queue->untaken != queue->entries && offers_only_first(queue)) ||
            (queue->state == EVENT_QUEUE_TAKEN && queue->selection != selection) ||
            (queue->state == EVENT_QUEUE_PARKED && !selection->waits))
            return false;
    }
    return true;
}

static bool has_room_for(const BatchSelection *selection, const Job *job)
{
    if (!selection->jobs.count)
        return true;
    return is_below(selection->jobs.count, tighter(selection->job_limit, job->batch_limit)) &&
           selection->bytes + job->arena.total_bytes <= BATCH_BYTES &&
           selection->weight + request_weight(&job->parsed.request) <= BATCH_WEIGHT;
}

/* If the job names several events, their queues have moved up, and are added to `moved`. */
static void take_job(Scheduler *scheduler, Job *job, BatchSelection *selection, List *moved)
{
    for (uint32_t i = 0; i < job->entry_count; i++) {
        EventQueue *queue = job->entries[i].queue;
        take_queue(scheduler, queue, selection);
        queue->untaken = queue->untaken->next;
        if (job->entry_count > 1)
            list_append(moved, selection->arena, queue);
    }
    list_append(&selection->jobs, selection->arena, job);
    selection->weight += request_weight(&job->parsed.request);
    selection->bytes += job->arena.total_bytes;
    selection->job_limit = tighter(selection->job_limit, job->batch_limit);
    selection->is_full |= !is_below(selection->jobs.count, selection->job_limit);
}

static void take_from(Scheduler *scheduler, EventQueue *first, BatchSelection *selection)
{
    List moved = {0};
    list_append(&moved, selection->arena, first);
    if (first->is_due)
        take_queue(scheduler, first, selection);
    for (uint32_t i = 0; i < moved.count; i++) {
        EventQueue *queue = moved.items[i];
        while (!selection->is_full && queue->untaken &&
               is_next_everywhere(queue->untaken->job, selection)) {
            if (has_room_for(selection, queue->untaken->job))
                take_job(scheduler, queue->untaken->job, selection, &moved);
            else
                selection->is_full = true;
        }
    }
    if (first->state != EVENT_QUEUE_TAKEN && !selection->is_full)
        set_state(scheduler, first, EVENT_QUEUE_BLOCKED);
}

static bool needs_own_batch(const EventQueue *queue)
{
    return queue->goes_alone || queue->job_count >= BUSY_QUEUE_JOBS;
}

static bool may_join(const BatchSelection *selection, const EventQueue *queue)
{
    if (queue->state != EVENT_QUEUE_READY && queue->state != EVENT_QUEUE_DUE)
        return false;
    if (needs_own_batch(queue))
        return !selection->queues.count;
    return !selection->spares_quiet &&
           is_below(selection->queues.count, tighter(selection->queue_limit, queue->batch_limit));
}

bool scheduler_select(Scheduler *scheduler, BatchSelection *selection)
{
    if (selection->waits) {
        while (scheduler->parked && !selection->queues.count)
            take_from(scheduler, scheduler->parked, selection);
        return selection->queues.count;
    }
    /* Taking one queue can take others off the list, so go by a copy of it. */
    List ready = {0};
    EventQueue *listed;
    EventQueue *first = selection->takes_due ? scheduler->due : scheduler->ready;
    DL_FOREACH (first, listed)
        list_append(&ready, selection->arena, listed);
    EACH (EventQueue, queue, ready) {
        if (!may_join(selection, queue))
            continue;
        selection->is_shared = !needs_own_batch(queue);
        take_from(scheduler, queue, selection);
        if (selection->is_full || (!selection->is_shared && selection->queues.count))
            break;
    }
    return selection->queues.count;
}

void scheduler_give_back(Scheduler *scheduler, EventQueue *queue, bool parks)
{
    queue->untaken = queue->entries;
    queue->selection = NULL;
    set_state(scheduler, queue, parks ? EVENT_QUEUE_PARKED : EVENT_QUEUE_BLOCKED);
    review(scheduler, queue);
}

void scheduler_tick(Scheduler *scheduler, uint64_t now_ms)
{
    while (scheduler->parked && now_ms - scheduler->parked->tried_ms >= PARKED_MS)
        make_ready(scheduler, scheduler->parked);
    /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): freeing a queue moves the head of its list. */
    while (scheduler->lingering && now_ms - scheduler->lingering->tried_ms >= LINGER_MS)
        free_queue(scheduler, scheduler->lingering);
}

void scheduler_clear(Scheduler *scheduler)
{
    while (scheduler->by_name) {
        EventQueue *queue = scheduler->by_name;
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): uthash moves the head off a freed queue. */
        REQUIRE(queue->state != EVENT_QUEUE_TAKEN);
        Job *job = queue->entries ? queue->entries->job : NULL;
        if (job) {
            scheduler_remove(scheduler, job);
            job_free(job);
        } else {
            free_queue(scheduler, queue);
        }
    }
}
