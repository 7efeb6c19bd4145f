/* Carries one table's pages to their Redis stream: read, append, delete, and again. A page is
 * deleted only once Redis has it, so each entry arrives at least once. */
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
    int64_t most_entries; /* In the stream, or 0. */
    uint64_t gather_ms;   /* The pause after a page that was not full. */
    bool polls;           /* If not, it stops once it has found the table empty. */

    DeliveryState state;
    uint64_t earliest_read_ms;
    uint64_t latest_read_ms;
} Delivery;

/* While the worker is finishing, it only deletes what it has already sent. */
void delivery_advance(Delivery *delivery);

/* When the lease has ended, and no task is running. */
void delivery_forget(Delivery *delivery);
