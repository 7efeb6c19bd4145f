#include "worker/busy.h"

#include "base/memory.h"

#define PATIENCE_MS 10000

typedef struct {
    Scheduler *scheduler;
    Arena *arena;
    List stuck; /* ScheduledEvent. They stay valid when their jobs are removed. */
    List taken;
    size_t held_bytes;
} Triage;

/* The jobs of a batch message were added together, so they are neighbours in each event's list. */
static Job *next_of_message(const Job *job)
{
    for (uint32_t i = 0; job->batch_message && i < job->entry_count; i++) {
        const JobEntry *behind = job->entries[i].next;
        if (behind && behind->job->batch_message == job->batch_message)
            return behind->job;
    }
    return NULL;
}

/* Takes a job, and the later jobs of its batch message that would otherwise overtake it. Those are
 * all newer, and the recursion is at most as deep as the message is long. */
static void take(Triage *triage, Job *job)
{
    for (Job *follower; (follower = next_of_message(job));)
        take(triage, follower);
    scheduler_remove(triage->scheduler, job);
    list_append(&triage->taken, triage->arena, job);
}

static bool may_be_the_work(const JobEntry *entry)
{
    return entry->event->hindrance == HINDRANCE_UNFINISHED && entry == entry->event->entries;
}

/* newest() and older() walk an event's jobs that are in no batch, newest first. */
static JobEntry *newest(const ScheduledEvent *event)
{
    return event->untaken ? event->entries->prev : NULL;
}

static JobEntry *older(const JobEntry *entry)
{
    return entry == entry->event->untaken ? NULL : entry->prev;
}

static void take_overdue(Triage *triage, const ScheduledEvent *event, uint64_t now_ms)
{
    if (event->hindrance != HINDRANCE_LOCKED ||
        event->tried_ms - event->locked_since_ms < PATIENCE_MS)
        return;
    while (event->untaken && event->untaken->job->claimed_ns / 1000000 + PATIENCE_MS <= now_ms)
        take(triage, event->untaken->job);
}

static bool names_stuck_event(const Job *job)
{
    for (uint32_t i = 0; i < job->entry_count; i++)
        if (job->entries[i].event->is_stuck)
            return true;
    return false;
}

/* Only the job right behind this one is looked at. Newer jobs are judged first, so those that held
 * up others are already gone. A later request for the same order is not held up, since it will need
 * the stuck event too once it has the order's events. */
static bool holds_up_others(const Job *job)
{
    uint32_t first_event = job->parsed.request.order ? 1 : 0;
    for (uint32_t i = first_event; job->entry_count > 1 && i < job->entry_count; i++) {
        const JobEntry *behind = job->entries[i].next;
        if (behind && !names_stuck_event(behind->job))
            return true;
    }
    return false;
}

/* A client puts unrelated calls into one message, whose reply waits for them all. */
static bool holds_up_replies(const Job *job, const ScheduledEvent *event)
{
    return event->hindrance == HINDRANCE_LOCKED && job->batch_message &&
           batch_message_has_replies(job->batch_message);
}

static void take_obstacles(Triage *triage, const ScheduledEvent *event)
{
    for (JobEntry *entry = newest(event), *next; entry; entry = next) {
        next = older(entry);
        if (holds_up_others(entry->job) || holds_up_replies(entry->job, event))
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
    EACH (const ScheduledEvent, event, triage->stuck) {
        job_count += event->job_count;
        bytes += event->job_bytes;
    }
    if (!fills_half_the_window(job_count, bytes))
        return;
    EACH (const ScheduledEvent, event, triage->stuck) {
        bool takes_all = event->hindrance == HINDRANCE_LOCKED;
        for (JobEntry *entry; (entry = newest(event)) && !may_be_the_work(entry);) {
            if (!takes_all && !fills_half_the_window(job_count, bytes))
                break;
            job_count--;
            bytes -= entry->job->scheduled_bytes;
            take(triage, entry->job);
        }
    }
}

List busy_take_jobs(Scheduler *scheduler, Arena *arena, size_t held_bytes, uint64_t now_ms)
{
    Triage triage = {scheduler, arena, .held_bytes = held_bytes};
    for (ScheduledEvent *event = scheduler->hindered; event; event = event->next_hindered)
        if (event->is_stuck)
            list_append(&triage.stuck, arena, event);
    EACH (const ScheduledEvent, event, triage.stuck) {
        take_overdue(&triage, event, now_ms);
        take_obstacles(&triage, event);
    }
    take_pile(&triage);
    return triage.taken;
}
