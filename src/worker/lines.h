/* First come, first served: a line of jobs for each event, and the choosing of batches from them.
 * It does no I/O.
 *
 * A line is in at most one batch at a time, and what arrives meanwhile is its next. A job that
 * names several events stands in each of their lines, and goes when it is next in all of them; so
 * it is neither overtaken nor starved. The Lines own their jobs until lines_remove(). */
#pragma once

#include <uthash.h>

#include "worker/job.h"

typedef enum {
    LINE_BLOCKED, /* Its next job is not yet next in another line. That line will bring it along. */
    LINE_READY,
    LINE_TAKEN,
    LINE_PARKED, /* Something else has its event locked. */
} LineState;

typedef struct Ticket {
    Job *job;
    struct Line *line;
    struct Ticket *prev, *next;
} Ticket;

typedef struct Line {
    LineState state;
    const struct Pick *pick; /* While it is taken. */
    Ticket *tickets;
    Ticket *untaken; /* The first that is in no batch. */
    size_t job_count;
    size_t job_bytes;
    bool is_due;     /* It has expiries or promotions to work off, with or without jobs. */
    bool goes_alone; /* For its next batch. */

    bool has_repeat;       /* Its last batch wrongly assumed that every id was new. */
    unsigned lost_batches; /* In a row. Each halves the next, in case its size was the cause. */

    uint64_t locked_since_ms; /* 0 if its last try got the lock. */
    uint64_t last_locked_ms;

    struct Line *prev, *next; /* Among the ready, or the parked. */
    struct Line *prev_locked, *next_locked;
    UT_hash_handle hh;
    char name[];
} Line;

/* A zeroed Lines is empty. */
typedef struct {
    Line *by_name;
    Line *ready;
    Line *parked;
    Line *locked; /* All whose last try did not get the lock, whatever their state. */
    size_t job_count;
    size_t job_bytes;
} Lines;

/* What one transaction takes. Its lists are in `arena`. Zero all else. */
typedef struct Pick {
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
} Pick;

void lines_add(Lines *lines, Job *job);
void lines_mark_due(Lines *lines, const char *event);

/* Takes the job out of its lines. The caller now owns it. A line that is not taken may be freed. */
void lines_remove(Lines *lines, Job *job);

/* Busy lines get a batch of their own, and quiet ones share. Returns false if nothing can go. */
bool lines_pick(Lines *lines, Pick *pick);

/* Each picked line must be given back. The jobs that are left in it are next again. May free it. */
void lines_give_back(Lines *lines, Line *line, bool parks);

/* Records whether a taken line's try got the lock. */
void lines_note_lock(Lines *lines, Line *line, bool was_locked, uint64_t now_ms);

/* Readies the lines that have been parked for long enough to try again. */
void lines_unpark(Lines *lines, uint64_t now_ms);

/* Frees every job. No line may be taken. */
void lines_clear(Lines *lines);
