/* One store, and the part of the daemon that makes batches for it. A world owns all that it has. */
#pragma once

#include "memory_store.h"
#include "protocol/parse.h"
#include "random.h"
#include "requests.h"

typedef struct {
    const char *json;
    Parsed parsed;
    bool has_begun, lacked_events;
    const char *reply;  /* As JSON, with its tickets blanked out, since those differ by world. */
    const char *ticket; /* That of the reply itself, or NULL. */
} Message;

typedef struct {
    /* An orderly world decides one request at a time, with the usual budget, once all that is due
     * has been done. The other has random batches, budgets, locks, overlaps and rollbacks. */
    bool is_orderly;
    Random random;
    int64_t now_ms;
    int64_t pushed_ms[EVENT_COUNT]; /* When each event's part of the current burst was pushed. */
    /* It may have work by the clock, or from its last request, such as promotions. Until that is
     * done it keeps the burst's time, or a batch's size would decide whether an expiry comes first.
     */
    bool finishes_burst[EVENT_COUNT];
    List pending; /* Message: those that have no reply yet, in order. */

    MemoryStore store;
    Buffer histories[EVENT_COUNT]; /* Each event's changes, a line each. */
    Buffer notices[EVENT_COUNT];
    const char *fault; /* The first that it has met. */
} World;

/* The events are called e0, e1 and so on. */
static inline int event_number(const EventRow *event)
{
    return event->name[1] - '0';
}

/* Gives each Message its reply, and then does all that is due. */
void world_decide(World *world, List messages);

void world_free(World *world);
