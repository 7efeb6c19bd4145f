/* Transactions that overlap: which open batch gets a follower, and what its end means for those
 * that follow it. rules/overlap.h says what a follower may do. A zeroed Chains with its `worker`
 * set is ready. It borrows each batch from its start to its end. */
#pragma once

#include "worker/running_batch.h"

typedef struct {
    Worker *worker;
    RunningBatch *open;
    uint64_t paused_until_ms; /* No follower starts before then. */
} Chains;

/* A batch that should get a follower now, or NULL. */
RunningBatch *chains_find_last(Chains *chains);

/* Before a batch's task starts. `earlier` is the one that it follows, or NULL. */
void chains_add(Chains *chains, RunningBatch *running, RunningBatch *earlier);

/* Once its task has ended. `failure` is the task's, or NULL. */
void chains_remove(Chains *chains, RunningBatch *running, const Failure *failure);

/* Whether a follower that will not commit is still open. The batch before it may have ended, so
 * jobs that are in no batch may stand before its own, which it still uses. */
bool chains_are_unwinding(const Chains *chains);

/* Discards the followers that have waited too long. Call it on each turn of the loop. */
void chains_advance(Chains *chains);
