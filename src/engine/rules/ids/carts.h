/* The record of a cart, which here is any request that has steps. One row serves all the events
 * that the cart names, and belongs to none of them. So the row outlasts a deleted event, and still
 * shows that the cart named that event. The context's arena owns the rows. */
#pragma once

#include "base/numbers.h"
#include "rules/ids/requests.h"

typedef struct {
    RecordRow record; /* First, so that a CartRow is also its record. */
    const char *event_hashes;
    int64_t registrations; /* How many of its registrations are left. */

    /* The provider makes these two from `kept_for`. The first is the event whose `archive` asks
     * whether the cart is still needed, or 0. The second is JSON: pairs of an event's id and a seq.
     */
    int64_t keeper_event_id;
    const char *kept_for_json;
    List kept_for; /* KeptFor. */

    /* The highest id among the cart's events. An event that has one of their names and a higher id
     * was made later, after a deletion. The provider makes this from `events`, since a new event
     * has no id before it is written. */
    int64_t last_event_id;
    Event *const *events;
    Numbers hashes;
} CartRow;

/* The hashes are stored, so this must never change. */
int64_t carts_hash_name(const char *event);

/* `event` is any that the request names. */
bool carts_need(Context *context, Event *event, const char *id);

/* Assumes that no cart has the id. carts_check_collisions() checks that later. */
void carts_assume_new(Context *context, Event *event, const char *id);

/* Whether a loaded or new cart has that id. */
bool carts_have_id(const Context *context, const char *id);

/* The cart of that id that named this event, or NULL. */
const RecordRow *carts_find(const Context *context, const Event *event, const char *id);

/* Whether a cart of that id named an earlier event of this name, from `first_event_id` on. */
bool carts_named_earlier(const Context *context, const Event *event, const char *id,
                         int64_t first_event_id);

/* For the context's present cause. There is no undoing it. */
void carts_remember(Context *context, Event *const *events, uint32_t event_count,
                    const Reply *reply, int64_t registrations, List kept_for);

/* Once all is decided: asks for the assumed ids. A row in answer sets `assumed_wrongly`. */
void carts_check_collisions(Context *context);
