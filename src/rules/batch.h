/* One transaction's worth of deciding: some requests, the events that they name, and the time.
 * This is the rules' front door. It is pure: it does no I/O and reads no clock.
 *
 *     add requests; fill in the events' rows and `now_ms`
 *     while (!batch_advance(batch))
 *         load what the events want
 *     write the events' changes, and commit
 *     send the items' replies
 *
 * The batch borrows its requests and owns all else, until batch_free(). */
#pragma once

#include "base/buffer.h"
#include "rules/event.h"
#include "rules/journal.h"

typedef struct {
    const Request *request;
    Event **events;     /* One for each of the request's parts. */
    const Reply *reply; /* NULL at the end: it is left for a later transaction. */
} BatchItem;

struct Batch {
    Arena arena;
    int64_t now_ms;
    const char *queue; /* The prefix that the requests came by. */

    /* Skips looking up ids, which are nearly always new. Unique keys, and the Wants that are left
     * when the batch is done, catch the rest; then the work must be thrown away. */
    bool assumes_new_ids;
    bool assumed_wrongly;
    bool met_known_id;

    /* Mends the tallies, and leaves expiry and promotion to a daemon's sweep. */
    bool only_recounts;

    List items; /* BatchItem, in the order that they were pushed for each event. */
    List events;
    Map events_by_name;
    Map events_by_id; /* The store's, by the id as its rows spell it. */

    uint32_t round;
    bool wants_rows;
    bool is_planned;
    bool made_progress;
    int64_t chores_left;
    int64_t planned_rows;
    size_t reply_bytes;
    size_t lanes_walked;
    Journal journal;
    Buffer scratch;
};

/* Every change that a move makes goes through these, so that it can be taken back. */
#define SET(batch, field, value)                                           \
    (journal_save(&(batch)->journal, &(field), sizeof(__typeof__(field))), \
     (void)((field) = (value)))
#define ADD(batch, field, amount) SET(batch, field, (field) + (amount))
#define APPEND(batch, list, item)                            \
    (journal_save(&(batch)->journal, &(list), sizeof(List)), \
     list_append(&(list), &(batch)->arena, item))

void batch_init(Batch *batch, const char *queue);
void batch_free(Batch *batch);

/* Finds or adds an event, absent until the store says otherwise. One that no request names gets
 * its expiries and promotions only. */
Event *batch_event(Batch *batch, const char *name);
BatchItem *batch_add(Batch *batch, const Request *request);

/* Decides as far as the loaded rows allow. Returns false if it wants more. */
bool batch_advance(Batch *batch);

typedef struct {
    bool was_locked;    /* By something else, so nothing of it was decided. */
    bool is_unfinished; /* It has work of its own left, such as expiries, for another batch. */
    bool has_notices;
} EventOutcome;

/* Once the batch has been decided: what became of one of its events. */
EventOutcome batch_outcome(const Batch *batch, const char *name);

/* Whether the transaction is as large as it may get. It never is before it has done something. */
bool batch_is_full(const Batch *batch);
