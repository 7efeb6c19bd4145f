#include "worker/busy.h"

#include "base/memory.h"

#define PATIENCE_MS 10000

typedef struct {
    Scheduler *scheduler;
    Arena *arena;
    List stuck; /* Removing a job never frees a stuck queue. */
    List taken;
    size_t held_bytes;
} Triage;

/* A message's jobs were added together, so they stand next to each other in every queue. */
static Job *next_of_message(const Job *job)
{
    for (uint32_t i = 0; job->batch_message && i < job->entry_count; i++) {
        const QueueEntry *behind = job->entries[i].next;
        if (behind && behind->job->batch_message == job->batch_message)
            return behind->job;
    }
    return NULL;
}

/* Also takes the later jobs of its message that would overtake it, or one of those. It goes no
 * deeper than a message is long, and takes no job that is older than this one. */
static void take(Triage *triage, Job *job)
{
    for (Job *follower; (follower = next_of_message(job));)
        take(triage, follower);
    scheduler_remove(triage->scheduler, job);
    list_append(&triage->taken, triage->arena, job);
}

static bool may_be_the_work(const QueueEntry *entry)
{
    return entry->queue->hindrance == HINDRANCE_UNFINISHED && entry == entry->queue->entries;
}

/* For walking the jobs that are in no batch, newest first. */
static QueueEntry *newest(const EventQueue *queue)
{
    return queue->untaken ? queue->entries->prev : NULL;
}

static QueueEntry *older(const QueueEntry *entry)
{
    return entry == entry->queue->untaken ? NULL : entry->prev;
}

static void take_overdue(Triage *triage, const EventQueue *queue, uint64_t now_ms)
{
    if (queue->hindrance != HINDRANCE_LOCKED ||
        queue->tried_ms - queue->locked_since_ms < PATIENCE_MS)
        return;
    while (queue->untaken && queue->untaken->job->claimed_ns / 1000000 + PATIENCE_MS <= now_ms)
        take(triage, queue->untaken->job);
}

static bool names_stuck_event(const Job *job)
{
    for (uint32_t i = 0; i < job->entry_count; i++)
        if (job->entries[i].queue->is_stuck)
            return true;
    return false;
}

/* The job right behind it is enough to look at, because newer jobs are judged first. */
static bool holds_up_others(const Job *job)
{
    for (uint32_t i = 0; job->entry_count > 1 && i < job->entry_count; i++) {
        const QueueEntry *behind = job->entries[i].next;
        if (behind && !names_stuck_event(behind->job))
            return true;
    }
    return false;
}

/* A client puts unrelated calls into one message, whose reply waits for them all. */
static bool holds_up_replies(const Job *job, const EventQueue *queue)
{
    return queue->hindrance == HINDRANCE_LOCKED && job->batch_message &&
           batch_message_has_replies(job->batch_message);
}

static void take_obstacles(Triage *triage, const EventQueue *queue)
{
    for (QueueEntry *entry = newest(queue), *next; entry; entry = next) {
        next = older(entry);
        if (holds_up_others(entry->job) || holds_up_replies(entry->job, queue))
            take(triage, entry->job);
    }
}

static bool fills_half_the_window(size_t job_count, size_t bytes)
{
    return job_count >= WINDOW_JOBS / 2 || bytes >= WINDOW_BYTES / 2;
}

static void take_pile(Triage *triage)
{
    size_t job_count = 0;
    size_t bytes = triage->held_bytes;
    EACH (const EventQueue, queue, triage->stuck) {
        job_count += queue->job_count;
        bytes += queue->job_bytes;
    }
    if (!fills_half_the_window(job_count, bytes))
        return;
    EACH (const EventQueue, queue, triage->stuck) {
        bool takes_all = queue->hindrance == HINDRANCE_LOCKED;
        for (QueueEntry *entry; (entry = newest(queue)) && !may_be_the_work(entry);) {
            if (!takes_all && !fills_half_the_window(job_count, bytes))
                break;
            job_count--;
            bytes -= entry->job->arena.total_bytes;
            take(triage, entry->job);
        }
    }
}

List busy_take_jobs(Scheduler *scheduler, Arena *arena, size_t held_bytes, uint64_t now_ms)
{
    Triage triage = {scheduler, arena, .held_bytes = held_bytes};
    for (EventQueue *queue = scheduler->hindered; queue; queue = queue->next_hindered)
        if (queue->is_stuck)
            list_append(&triage.stuck, arena, queue);
    EACH (const EventQueue, queue, triage.stuck) {
        take_overdue(&triage, queue, now_ms);
        take_obstacles(&triage, queue);
    }
    take_pile(&triage);
    return triage.taken;
}
