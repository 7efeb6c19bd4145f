/* Choosing the jobs and events of one batch from the scheduler's lists, and how large the next may
 * be. A selection borrows them from the scheduler. It does no I/O and reads no clock. */
#pragma once

#include "worker/scheduler.h"

/* What one transaction takes. Set the first five fields, and zero the rest. */
typedef struct BatchSelection {
    Arena *arena;      /* For its lists. */
    bool waits;        /* It starts from a parked event, and will wait for the lock. */
    bool spares_quiet; /* It takes only an event that gets a batch of its own. */
    bool takes_due;    /* It takes the events that have no jobs, in place of those that have. */
    const struct BatchSelection *follows; /* The last of a chain. Only used for selecting. */

    uint64_t number;
    uint64_t chain; /* The number of the first batch in it. */
    List jobs;
    List events;
    uint32_t event_rows; /* How many of those are no order's key. */
    bool is_shared;
    uint32_t joining_jobs; /* How many of its jobs stand in several lists. */
    bool has_repeat;
    uint32_t job_limit; /* The least of its jobs' limits, or 0 if none has failed before. */
    uint32_t event_limit;
    size_t weight;
    size_t bytes;
    bool is_full;
} BatchSelection;

/* Whether it has so many carts or orders that its events are likely to be tied to most others. */
static inline bool selection_is_crowd(const BatchSelection *selection)
{
    return selection->is_shared && selection->joining_jobs >= 64;
}

/* Busy events get a batch of their own, and quiet ones share. Returns false if nothing can go. */
bool selection_make(Scheduler *scheduler, BatchSelection *selection);

/* Whether at least that many jobs wait behind those of a batch, for its events. Those that await
 * their orders' events do not count. */
bool selection_has_jobs_behind(const BatchSelection *selection, size_t count);

/* After a failure that any of them may have caused: its jobs and events go on in batches of half
 * the size, until each has been in one that commits. */
void selection_halve(const BatchSelection *selection);

/* After a commit: says whether a taken event is still due, as `unfinished_count` of that
 * batch's events are. Those go on in batches of half that many, so that many small pieces of work
 * keep sharing commits, and a long one is soon alone. */
void selection_note_commit(ScheduledEvent *event, bool is_unfinished, uint32_t unfinished_count);
