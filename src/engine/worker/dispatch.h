/* Which batches start, and when: how jobs, due events and waits for a lock share the connections. A
 * batch owns itself until its transaction is over, and then goes to retries_end_batch(). */
#pragma once

#include "worker/chains.h"
#include "worker/order_lookup.h"
#include "worker/retries.h"

typedef struct {
    Worker *worker;
    int waiting_batches; /* Those that wait for a lock. */
    int shared_batches;  /* Those of quiet events. */
    int crowd_batches;   /* See selection_is_crowd(). */
    int due_batches;     /* Those of events that have no jobs. */
    bool last_took_due;
    uint64_t last_shared_ms;
    Retries retries;
    Chains chains;
    OrderLookup order_lookup;
} Dispatcher;

void dispatch_init(Dispatcher *dispatcher, Worker *worker);

/* Starts transactions on idle connections, for the events that can go. */
void dispatch_advance(Dispatcher *dispatcher);

/* How much longer quiet events are left to gather, or 0. It must be advanced then. */
uint64_t dispatch_gathering_ms(const Dispatcher *dispatcher);
