/* What stands between the lease and the work. A daemon that has taken the lease checks its database
 * against the queue's mark, and raises the epoch. A standby makes that check again and again.
 *
 * A daemon whose database is behind the mark *halts*: it leaves the lease to others until a check
 * passes. A zeroed Takeover with its `worker` set is ready. */
#pragma once

#include "store/epoch.h"
#include "worker/worker.h"

typedef struct {
    Worker *worker;
    EpochTask epoch_task;
    char queue_id[QUEUE_ID_BYTES]; /* The task's, since the queue's may change while it runs. */
    uint64_t raise_after_ms;
    uint64_t check_after_ms;
} Takeover;

/* While the worker stands by or is raising the epoch. It makes the worker active. */
void takeover_advance(Takeover *takeover);
