/* Moves notices or changes from their table to their Redis stream, a page at a time. A page is
 * deleted from the table only once Redis has it, so each entry arrives at least once. */
#pragma once

#include "store/page.h"
#include "worker/worker.h"

typedef enum {
    DELIVERY_IDLE,
    DELIVERY_READING,
    DELIVERY_SENDING,
} DeliveryState;

/* Set the fields down to `polls`, which borrow, and zero the rest. */
typedef struct {
    Worker *worker;
    Page *page;
    Stream stream;
    int64_t most_entries; /* The stream is trimmed to this many, unless it is 0. */
    uint64_t gather_ms;   /* The pause after a page that was not full. */
    bool polls;           /* Without this, reading stops once the table is found empty. */

    DeliveryState state;
    uint64_t earliest_read_ms;
    uint64_t latest_read_ms;
} Delivery;

/* While the worker is finishing, this only deletes the entries that were already sent. */
void delivery_advance(Delivery *delivery);

/* Call this when the lease has ended, and no task is running. */
void delivery_forget(Delivery *delivery);
