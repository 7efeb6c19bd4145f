/* First come, first served: a line of jobs for each event, and the choosing of batches from them.
 * It does no I/O.
 *
 * A line is in at most one batch at a time, and what arrives meanwhile is its next. A job that
 * names several events stands in each of their lines, and goes when it is next in all of them; so
 * it is neither overtaken nor starved. The Scheduler own their jobs until scheduler_remove(). */
#pragma once

#include <uthash.h>

#include "worker/job.h"

typedef enum {
    LINE_BLOCKED, /* Its next job is not yet next in another line. That line will bring it along. */
    LINE_READY,
    LINE_TAKEN,
    LINE_PARKED, /* Something else has its event locked. */
} LineState;

typedef struct QueueEntry {
    Job *job;
    struct EventQueue *line;
    struct QueueEntry *prev, *next;
} QueueEntry;

typedef struct EventQueue {
    LineState state;
    const struct BatchSelection *selection; /* While it is taken. */
    QueueEntry *entries;
    QueueEntry *untaken; /* The first that is in no batch. */
    size_t job_count;
    size_t job_bytes;
    bool is_due;     /* It has expiries or promotions to work off, with or without jobs. */
    bool goes_alone; /* For its next batch. */

    bool has_repeat;       /* Its last batch wrongly assumed that every id was new. */
    unsigned lost_batches; /* In a row. Each halves the next, in case its size was the cause. */

    uint64_t locked_since_ms; /* 0 if its last try got the lock. */
    uint64_t last_locked_ms;

    struct EventQueue *prev, *next; /* Among the ready, or the parked. */
    struct EventQueue *prev_locked, *next_locked;
    UT_hash_handle hh;
    char name[];
} EventQueue;

/* A zeroed Scheduler is empty. */
typedef struct {
    EventQueue *by_name;
    EventQueue *ready;
    EventQueue *parked;
    EventQueue *locked; /* All whose last try did not get the lock, whatever their state. */
    size_t job_count;
    size_t job_bytes;
} Scheduler;

/* What one transaction takes. Its lists are in `arena`. Zero all else. */
typedef struct BatchSelection {
    Arena *arena;
    bool waits;        /* It starts from a parked line, and will wait for the lock. */
    bool spares_quiet; /* It takes only a line that gets a batch of its own. */
    bool is_shared;
    List jobs;
    List lines;
    unsigned halvings;
    bool has_repeat;
    size_t weight;
    size_t bytes;
    bool is_full;
} BatchSelection;

void scheduler_add(Scheduler *lines, Job *job);
void scheduler_mark_due(Scheduler *lines, const char *event);

/* Takes the job out of its lines. The caller now owns it. A line that is not taken may be freed. */
void scheduler_remove(Scheduler *lines, Job *job);

/* Busy lines get a batch of their own, and quiet ones share. Returns false if nothing can go. */
bool scheduler_select(Scheduler *lines, BatchSelection *selection);

/* Each picked line must be given back. The jobs that are left in it are next again. May free it. */
void scheduler_give_back(Scheduler *lines, EventQueue *line, bool parks);

/* Records whether a taken line's try got the lock. */
void scheduler_note_lock(Scheduler *lines, EventQueue *line, bool was_locked, uint64_t now_ms);

/* Readies the lines that have been parked for long enough to try again. */
void scheduler_unpark(Scheduler *lines, uint64_t now_ms);

/* Frees every job. No line may be taken. */
void scheduler_clear(Scheduler *lines);
