/* Finding the events of the orders that requests name, so that their jobs can be scheduled. A job
 * takes them from an earlier job for the same order, or else the order is read, while other
 * requests go on. A zeroed OrderLookup with its `worker` set is ready.
 *
 * Jobs get their events oldest first. The memory for that is limited, and so it is always held by
 * jobs that wait for none of those which still need it. */
#pragma once

#include "store/order_reading.h"
#include "worker/worker.h"

typedef struct {
    Worker *worker;
    OrderReading reading;
    bool is_reading;
    unsigned failures; /* In a row. */
    uint64_t paused_until_ms;
} OrderLookup;

/* Call it before batches are started, which may take every idle connection. */
void order_lookup_advance(OrderLookup *lookup);
