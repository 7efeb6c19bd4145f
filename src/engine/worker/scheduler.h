/* First come, first served: a list of jobs for each event. selection.h chooses batches from them.
 * It does no I/O and reads no clock.
 *
 * An event is in one batch at a time, or in a chain of batches that follow each other, and what
 * arrives meanwhile is its next. A job that names several events stands in each of their lists, and
 * goes when it is next in all of them; so it is neither overtaken nor starved. Events that are due
 * and have no jobs wait apart, so that no number of them stands before a request.
 *
 * An order has a list like an event's, under its key, and that is the first list of each of its
 * jobs. Such a job cannot go until order_lookup.h has added the order's events to it. All lists are
 * in order of arrival, so no two jobs wait for each other. The Scheduler owns its jobs until they
 * are removed. */
#pragma once

#include <uthash.h>

#include "worker/job.h"

typedef enum {
    SCHEDULED_BLOCKED, /* Its next job waits for another event, which will bring it along. */
    SCHEDULED_READY,
    SCHEDULED_DUE, /* It can go too, but only for its own work: it has no jobs. */
    SCHEDULED_TAKEN,
    SCHEDULED_PARKED,    /* Something else has it locked. */
    SCHEDULED_LINGERING, /* Empty, and kept for a moment to remember that it was stuck. */
} ScheduledState;

/* Why an event's last transaction left its jobs waiting. */
typedef enum {
    HINDRANCE_NONE,
    HINDRANCE_LOCKED,
    HINDRANCE_UNFINISHED, /* The event's own work comes first, and takes more transactions. */
} Hindrance;

typedef struct JobEntry {
    Job *job;
    struct ScheduledEvent *event;
    struct JobEntry *prev, *next;
} JobEntry;

typedef struct ScheduledEvent {
    ScheduledState state;
    uint32_t batch_count;       /* Of those that have it. */
    uint64_t last_batch, chain; /* Their numbers. */
    JobEntry *entries;
    JobEntry *untaken; /* The first that is in no batch. */
    size_t job_count;
    size_t job_bytes;
    uint64_t last_added;  /* The arrival of a job that is in the list, to find repeated names. */
    bool is_out_of_order; /* A job was added behind later ones, which were already in a batch. */
    bool is_due;          /* It has work of its own, with or without jobs. */
    bool goes_alone;      /* For its next batch. */
    bool has_repeat;      /* Its last batch wrongly assumed that every id was new. */
    uint32_t batch_limit; /* The most events in its next batch, or 0 for any number. */

    Hindrance hindrance;
    uint64_t hindered_since_ms;
    uint64_t locked_since_ms;
    uint64_t tried_ms;
    /* It has been hindered for longer than another daemon's transaction takes, and a try since it
     * was last empty has shown that it still is. */
    bool is_stuck;

    struct ScheduledEvent *prev, *next; /* Among those in its state. */
    struct ScheduledEvent *prev_hindered, *next_hindered;
    UT_hash_handle hh;
    char name[];
} ScheduledEvent;

/* A zeroed Scheduler is empty. */
typedef struct {
    ScheduledEvent *by_name;
    ScheduledEvent *ready;
    ScheduledEvent *due;
    ScheduledEvent *parked;
    ScheduledEvent *lingering;
    ScheduledEvent *hindered; /* Whatever their state. */
    size_t due_count;         /* Of those in `due`. */
    size_t job_count;
    size_t job_bytes;
    Job *awaiting_events; /* The jobs that lack their orders' events, oldest first. */
    size_t added_bytes;   /* Of the entries that scheduler_add_events() has made. */
    size_t event_bytes;   /* Of all ScheduledEvents. */
    uint64_t last_arrival;
    uint64_t last_batch;
} Scheduler;

void scheduler_add(Scheduler *scheduler, Job *job);
void scheduler_mark_due(Scheduler *scheduler, const char *name);

/* Gives an order's job, which is in no batch, its place in these events too. It may then go.
 * `part_count` is how many parts the order may have by the job's turn. */
void scheduler_add_events(Scheduler *scheduler, Job *job, List names, uint32_t part_count);

/* The names of the events of an order's job. They last as long as the job is scheduled. */
List scheduler_order_events(const Job *job, Arena *arena);

/* The job before this one for the same order, or NULL. */
const Job *scheduler_earlier_of_order(const Job *job);

/* The one that arrived first, whether or not it is in a batch. NULL if the event has none. */
const Job *scheduler_oldest_job(const ScheduledEvent *event);

/* Takes the job out of its events' lists, and gives it to the caller. An event that is not taken
 * may be freed. */
void scheduler_remove(Scheduler *scheduler, Job *job);

/* The same for a job that its batch has decided, which shows that its events are moving. */
void scheduler_remove_decided(Scheduler *scheduler, Job *job);

/* For selection.c. It moves the event to the list of that state. */
void scheduler_set_state(Scheduler *scheduler, ScheduledEvent *event, ScheduledState state);

/* Records how a taken event's transaction went. */
void scheduler_note_try(Scheduler *scheduler, ScheduledEvent *event, Hindrance hindrance,
                        uint64_t now_ms);

/* Each selected event must be given back, which may free it. Once no batch has it, its
 * jobs are next again. */
void scheduler_give_back(Scheduler *scheduler, ScheduledEvent *event, bool parks);

/* Readies the events that have been parked for long enough, and frees those that have lingered. */
void scheduler_tick(Scheduler *scheduler, uint64_t now_ms);

/* Frees every job. No event may be taken. */
void scheduler_clear(Scheduler *scheduler);
