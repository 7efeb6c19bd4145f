/* Chains of transactions that overlap. A follower is a batch that starts before the batch ahead of
 * it has committed. This module chooses which open batch gets a follower, and lets the follower go
 * on or discards it when that batch ends. rules/overlap.h says what a follower may do.
 *
 * A zeroed Chains with its `worker` set is ready. It borrows each batch from chains_add() to
 * chains_remove(). */
#pragma once

#include "worker/running_batch.h"

typedef struct {
    Worker *worker;
    RunningBatch *open;
    uint64_t paused_until_ms; /* No follower starts before then. */
} Chains;

/* A batch that should get a follower now, or NULL. */
RunningBatch *chains_find_last(Chains *chains);

/* Call this before a batch's task starts. `earlier` is the batch that it follows, or NULL. */
void chains_add(Chains *chains, RunningBatch *running, RunningBatch *earlier);

/* Call this once the batch's task has ended. `failure` is the task's, or NULL. */
void chains_remove(Chains *chains, RunningBatch *running, const Failure *failure);

/* True while a discarded follower is still open. It still uses its jobs, so no job may be answered
 * `busy` until it has ended. */
bool chains_are_unwinding(const Chains *chains);

/* Discards the followers that have waited too long. Call it on each turn of the loop. */
void chains_advance(Chains *chains);
