/* The one transaction: lock the events' rows, load what the rules want, let them decide, write in
 * bulk, commit. It owns its batch. Fill the batch and the fields below it, and run `task`. */
#pragma once

#include "rules/batch.h"
#include "store/client/task.h"

typedef enum {
    LOCK_OR_SKIP, /* An event that something else has locked is left EVENT_LOCKED. */
    LOCK_OR_WAIT,
    LOCK_NOTHING, /* Reads one snapshot, and writes nothing. */
} Locking;

typedef enum {
    VERDICT_COMMITTED,
    VERDICT_ASSUMED_WRONGLY, /* Rolled back: an id was not new. */
    VERDICT_DEPOSED,         /* Rolled back: a later holder of the lease has raised the epoch. */
} Verdict;

typedef struct Transaction {
    Task task;
    Batch batch;
    Locking locking;
    const char *queue_id; /* NULL to write whatever the epoch. */
    int64_t epoch;
    bool writes_feed;

    Verdict verdict; /* Once the task has ended without a failure. */
    bool is_creating_events;
    void (*step)(struct Transaction *transaction, Statements *statements);
} Transaction;

void transaction_init(Transaction *transaction, const char *prefix);
void transaction_free(Transaction *transaction);

/* Whether the statement that it gave last is its COMMIT. If that succeeds, its replies are
 * final. */
bool transaction_is_committing(const Transaction *transaction);
