/* Deciding one request: the checks that all requests share, in the protocol's order, and then the
 * op's own rule. */
#pragma once

#include "rules/ops/op.h"

typedef struct {
    const Request *request;
    Event **events; /* One for each of the request's leaves, or all of its order's. */
    uint32_t event_count;
    struct Order *order; /* NULL unless the request is about one. */
    const Reply *reply;  /* NULL at the end: it is left for a later transaction. */

    bool may_be_repeat; /* So its id is looked up, whatever the context assumes. */

    /* The request has begun an operation or a draw, and is answered when that ends. The caller must
     * pass this flag on to the next batch, or the first reply will say that it is a replay. */
    bool has_begun;
    /* The names of events that the item's order has and this batch lacks, as when another queue has
     * edited the order. The item is then undecided, and the next batch must include those
     * events. */
    List missing_events;
} BatchItem;

/* Asks for the rows that deciding the item will likely need. It skips events that are locked or
 * postponed. */
void decide_prefetch(Context *context, const BatchItem *item);

/* The item's events must have caught up with the clock. A refusal changes nothing but the request's
 * record, and with NEEDS_ROWS nothing has changed. */
Outcome decide(Context *context, BatchItem *item);

/* A hash that is equal for requests that mean the same. It is stored, so it must never change. */
int64_t decide_fingerprint(Context *context, const BatchItem *item);
