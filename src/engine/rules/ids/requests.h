/* Remembered requests: what makes a request take effect once, however often it comes. A request is
 * remembered by the registration that it made, or else by a record. Both are named by its id, and
 * share one space of names with the records of carts, which are in carts.h. The event's arena owns
 * the records. */
#pragma once

#include "rules/changes.h"
#include "rules/places/registrations.h"

typedef struct {
    const char *id;
    int64_t fingerprint;
    int64_t refused;
    const char *outcome;      /* The provider makes it from `reply`, and the reverse. */
    int64_t forget_ms;        /* NONE if it lasts until `archive` removes it. See retention.h. */
    int64_t decided_ms;       /* 0 unless it is kept for something. */
    int64_t registration_seq; /* That of its KeptFor. */

    const Reply *reply;
    bool is_new;
} RecordRow;

/* What a record lasts as long as. */
typedef struct {
    Event *event;
    int64_t seq; /* Of a registration that the request names; or 0 for a change to the event. */
} KeptFor;

const RecordRow *requests_find_record(const Event *event, const char *id);
bool requests_need_record(Context *context, Event *event, const char *id);

/* Whether a registration or a record of that id is loaded or new. */
bool requests_is_known(const Event *event, const char *id);

/* Asks for the registration and the record of that id. */
bool requests_need_stored(Context *context, Event *event, const char *id);

/* For the context's present cause. `kept_for` may be NULL. */
RecordRow requests_new_record(const Context *context, const Reply *reply, const KeptFor *kept_for);

/* Records a request, unless it made a registration, whose row is then its record. There is no
 * undoing it. */
void requests_remember(Context *context, Event *event, const Reply *reply, const KeptFor *kept_for);

/* For a row that has an id which was assumed to be new. Sets the context's `assumed_wrongly`. */
RowReceiver requests_receive_collision;
