/* Ending a batch: its jobs are answered, or tried again in a way that suits the failure. A zeroed
 * Retries with its `worker` set is ready. */
#pragma once

#include "base/outage.h"
#include "worker/running_batch.h"

/* What is learned from failed batches, for the later ones. */
typedef struct {
    Worker *worker;
    int batches_checking_ids;   /* How many more look every id up first, after a repeat. */
    unsigned outages;           /* In a row. */
    uint64_t paused_until_ms;   /* No batch may start before then. */
    uint64_t effects[OP_COUNT]; /* Requests that have changed something. */
    Outage refused_rows;
    uint64_t refused_rows_logged_ms;
} Retries;

/* Takes ownership of a batch whose transaction is over. `failure` is its task's, or NULL. */
void retries_end_batch(Retries *retries, RunningBatch *running, const Failure *failure);

/* Makes the next few batches look every id up, because repeats are likely, as after a recovery. */
void retries_expect_repeats(Retries *retries);

/* Call this exactly once for each batch that starts, because it counts the batches. */
bool retries_may_assume_new_ids(Retries *retries, const BatchSelection *selection);
