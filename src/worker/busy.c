#include "worker/busy.h"

#include <utlist.h>

#define PATIENCE_MS 10000

/* Another daemon's transactions come and go in less, and are no reason to turn anyone away. */
#define STUCK_MS 900

static bool is_stuck(const EventQueue *line)
{
    return line->last_locked_ms - line->locked_since_ms >= STUCK_MS;
}

static bool fills_half_the_window(size_t job_count, size_t job_bytes)
{
    return job_count >= WINDOW_JOBS / 2 || job_bytes >= WINDOW_BYTES / 2;
}

static void turn_away(WorkerContext *context, Job *job)
{
    context_turn_away(context, job, STATUS_BUSY,
                      "Something else has this event locked. Send the same request again.");
}

void busy_after_try(WorkerContext *context, EventQueue *line)
{
    uint64_t now_ns = uv_hrtime();
    bool is_long_locked = line->last_locked_ms - line->locked_since_ms >= PATIENCE_MS;
    /* A job that names other events too holds up all that are behind it there. */
    bool is_crowded =
        fills_half_the_window(context->scheduler.job_count, context->scheduler.job_bytes);
    if (!is_long_locked && !(is_crowded && is_stuck(line)))
        return;

    QueueEntry *entry;
    QueueEntry *next;
    DL_FOREACH_SAFE (line->entries, entry, next) {
        Job *job = entry->job;
        bool is_overdue = is_long_locked && (now_ns - job->claimed_ns) / 1000000 >= PATIENCE_MS;
        if (is_overdue || (is_crowded && job->entry_count > 1))
            turn_away(context, job);
    }
}

static Job *untaken_stuck_job(const Scheduler *lines)
{
    for (const EventQueue *line = lines->locked; line; line = line->next_locked)
        if (is_stuck(line) && line->untaken)
            return line->untaken->job;
    return NULL;
}

void busy_if_piling_up(WorkerContext *context)
{
    size_t job_count = 0;
    size_t job_bytes = 0;
    for (const EventQueue *line = context->scheduler.locked; line; line = line->next_locked) {
        job_count += is_stuck(line) ? line->job_count : 0;
        job_bytes += is_stuck(line) ? line->job_bytes : 0;
    }
    if (fills_half_the_window(job_count, job_bytes))
        for (Job *job; (job = untaken_stuck_job(&context->scheduler));)
            turn_away(context, job);
}
