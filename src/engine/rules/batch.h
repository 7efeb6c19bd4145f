/* One transaction's worth of deciding: some requests, the events that they name, and the time. This
 * is the rules' front door. It is pure: it does no I/O and reads no clock.
 *
 *     add requests; load the events' rows; set the context's `now_ms` and `entropy`
 *     while (batch_advance(batch) == NEEDS_ROWS)
 *         deliver the rows of the context's needs
 *     deliver those of its last needs, make its writes, and commit unless `assumed_wrongly`
 *     send the items' replies
 *
 * The batch borrows its requests and owns all else, until batch_free(). It must not be moved. */
#pragma once

#include "base/map.h"
#include "rules/decide.h"

typedef enum {
    BATCH_NEW,
    BATCH_LOADING_BASICS,
    BATCH_PREFETCHING,
    BATCH_DECIDING,
    BATCH_CLOSING,
    BATCH_DONE,
} BatchStage;

typedef struct Batch {
    Context context;
    const struct Batch *earlier; /* While it follows one that has not committed: see overlap.h. */
    bool is_shared;     /* Its events are together only to save commits, so none may be slow. */
    bool only_recounts; /* It mends the tallies, and leaves all else to a daemon's sweep. */

    List items; /* BatchItem, in the order that they were pushed for each event. */
    List events;
    Map events_by_name;

    BatchStage stage;
    bool has_large_basics;           /* The rows that every rule takes for granted. */
    int64_t basic_rows, basic_bytes; /* What it would cost with no row loaded for any item. */
    uint32_t prefetched_items;       /* Those whose rows are being loaded ahead, or have been. */
    uint32_t item_limit;             /* Those from here on are left for another transaction. */
} Batch;

void batch_init(Batch *batch, const char *queue);
void batch_free(Batch *batch);

/* Finds or adds an event, absent until it is loaded. One that no request
 * names only catches up with the clock. An order's key gives that order's scope. */
Event *batch_event(Batch *batch, const char *name);
BatchItem *batch_add(Batch *batch, const Request *request);

/* For a request about an order: `events` has the names of all that it or the order names. */
BatchItem *batch_add_for_order(Batch *batch, const Request *request, List events);

/* Goes as far as the loaded rows and the budget allow. Gives NEEDS_ROWS, or at last DECIDED. */
Outcome batch_advance(Batch *batch);

typedef struct {
    bool was_locked;    /* By something else, so nothing of it was decided. */
    bool is_unfinished; /* It has work of its own left, such as expiries, for another batch. */
    bool has_notices;
    bool has_changes;
} EventOutcome;

/* Once the batch has been decided: what became of one of its events. */
EventOutcome batch_outcome(const Batch *batch, const char *name);
