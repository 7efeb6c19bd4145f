/* The one transaction: lock the events' rows, load what the rules want, let them decide, write in
 * bulk, commit. It owns its batch. Fill the batch and the fields below it, and run `task`. */
#pragma once

#include "rules/overlap.h"
#include "store/client/task.h"
#include "store/mark.h"

typedef enum {
    LOCK_OR_SKIP, /* An event that something else has locked is left EVENT_LOCKED. */
    LOCK_OR_WAIT,
    LOCK_NOTHING, /* Reads one snapshot, and writes nothing. */
} Locking;

typedef enum {
    VERDICT_COMMITTED,
    VERDICT_ASSUMED_WRONGLY, /* Rolled back: an id was not new. */
    VERDICT_SHUT_OUT,  /* Rolled back: the database does not stand at the mark. See `check`. */
    VERDICT_DISCARDED, /* Rolled back: it followed another, and what it built on is not so. */
    VERDICT_DAMAGED,   /* Rolled back: rows of the event `damaged` have gone missing. */
} Verdict;

struct Transaction;
typedef void TransactionStep(struct Transaction *transaction, Statements *statements);

typedef struct Transaction {
    Task task;
    Batch batch;
    Locking locking;
    const char *queue_id; /* NULL to write without a mark or a bookmark. */
    const Mark *mark;     /* Borrowed. It may move on while the transaction is open. */
    Bookmark bookmark;
    bool writes_feed;

    Verdict verdict; /* Once the task has ended without a failure. */
    MarkCheck check;
    bool awaits_check;
    bool wrote_bookmark;
    const Event *damaged;
    bool is_creating_events;
    bool is_early;           /* It follows another, and has not found its events to be current. */
    uint32_t current_events; /* Of those that it has locked since. */
    uint64_t written_tables;
    TransactionStep *step;
    TransactionStep *step_when_locked;
} Transaction;

void transaction_init(Transaction *transaction, const char *prefix);
void transaction_free(Transaction *transaction);

/* Before it starts: has it overlap with one that is decided. See rules/overlap.h. Its task pauses
 * when it can do no more before that one's commit. */
void transaction_follow(Transaction *transaction, const Transaction *earlier);

/* Stops waiting for the earlier one. Unless that has committed, this one is discarded. A task that
 * has paused must then be resumed. */
void transaction_stop_following(Transaction *transaction, bool earlier_has_committed);

/* Whether the statement that it gave last is its COMMIT. If that succeeds, its replies are
 * final. */
bool transaction_is_committing(const Transaction *transaction);
