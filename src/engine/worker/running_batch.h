/* A selection of jobs, from the start of its transaction until its events are given back. It owns
 * its transaction, and borrows its jobs from the scheduler. */
#pragma once

#include "store/transaction.h"
#include "worker/selection.h"
#include "worker/worker.h"

typedef struct {
    Job *job;
    BatchItem *item;
    Span reply; /* As JSON. Set once the transaction is committing, if the item has a reply. */
} RunningJob;

typedef struct RunningBatch {
    Transaction transaction;
    BatchSelection selection;
    List jobs; /* RunningJob. */

    /* For chains.h. */
    struct RunningBatch *prev, *next;     /* Among all that are open. */
    struct RunningBatch *earlier, *later; /* In its chain, while those are open. */
    bool is_follower;
    bool takes_follower;
    uint64_t worked_ms; /* When it was last seen not to be paused. */
} RunningBatch;

/* Returns NULL if nothing can go. Of `wanted`, only the choices count. */
RunningBatch *running_batch_select(Worker *worker, BatchSelection wanted);

/* The batch whose transaction has this task. */
RunningBatch *running_batch_of(Task *task);

/* Writes the replies as JSON. It runs during the commit, which takes about as long. */
void running_batch_render(RunningBatch *running, Buffer *scratch);

/* Each batch ends with one of these. The first answers the jobs that were decided. */
void running_batch_end_committed(RunningBatch *running, Worker *worker);
void running_batch_end_locked(RunningBatch *running, Worker *worker);
void running_batch_end_undecided(RunningBatch *running, Worker *worker);

void running_batch_free(RunningBatch *running);
