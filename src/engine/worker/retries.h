/* Ending a batch: its jobs are answered, or tried again in a way that suits the failure. A zeroed
 * Retries with its `worker` set is ready. */
#pragma once

#include "base/outage.h"
#include "worker/running_batch.h"

/* What earlier batches have shown. */
typedef struct {
    Worker *worker;
    int batches_checking_ids;   /* How many more look every id up first, after a repeat. */
    unsigned outages;           /* In a row. */
    uint64_t paused_until_ms;   /* No batch may start before then. */
    uint64_t effects[OP_COUNT]; /* Requests that have changed something. */
    Outage refused_rows;
    uint64_t refused_rows_logged_ms;
} Retries;

/* Takes a batch whose transaction is over. `failure` is its task's, or NULL. */
void retries_end_batch(Retries *retries, RunningBatch *running, const Failure *failure);

/* Ids are likely to come again for a while, as after a recovery. */
void retries_expect_repeats(Retries *retries);

/* Call it once for each batch that starts, since it counts them. */
bool retries_may_assume_new_ids(Retries *retries, const BatchSelection *selection);
