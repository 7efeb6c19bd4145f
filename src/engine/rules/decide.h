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

    /* It has begun an operation or a draw, and is answered when that ends. Whoever carries it to
     * the next batch keeps this, or its first reply will say that it is a replay. */
    bool has_begun;
    /* Names: it was left undecided because its order has these events too, as when another queue
     * has edited it. Whoever carries it to the next batch adds them. */
    List missing_events;
} BatchItem;

/* Asks for the rows that it will likely need. Events that are not ready are passed over. */
void decide_prefetch(Context *context, const BatchItem *item);

/* Its events have caught up with the clock. A refusal changes nothing but the request's record, and
 * with NEEDS_ROWS nothing has changed. */
Outcome decide(Context *context, BatchItem *item);

/* The same for requests that mean the same. It is stored, so it must never change. */
int64_t decide_fingerprint(Context *context, const BatchItem *item);
