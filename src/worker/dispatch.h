/* Turns the scheduler's queues into transactions, and their ends into replies or retries. A zeroed
 * Dispatcher with its `context` set is ready. Each transaction owns itself until it has ended. */
#pragma once

#include "base/outage.h"
#include "worker/context.h"

typedef struct {
    WorkerContext *context;
    int waiting_batches; /* Those that wait for a lock. */
    int shared_batches;  /* Those of quiet events. */
    int due_batches;     /* Those of events that have no jobs. */
    bool last_took_due;
    uint64_t last_shared_ms;
    int batches_checking_ids; /* How many more look every id up first, after a repeat. */
    unsigned outages;         /* In a row. */
    uint64_t paused_until_ms;
    uint64_t effects[OP_COUNT]; /* Requests that have changed something. */
    Outage refused_rows;
    uint64_t refused_rows_logged_ms;
} Dispatcher;

/* Starts transactions on idle connections, for the queues that can go. */
void dispatch_step(Dispatcher *dispatcher);

/* How much longer quiet events are left to gather, or 0. It needs a step then. */
uint64_t dispatch_gathering_ms(const Dispatcher *dispatcher);

/* Ids are likely to come again for a while, as after a recovery. */
void dispatch_expect_repeats(Dispatcher *dispatcher);
