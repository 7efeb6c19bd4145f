/* Remembered requests: what makes a request take effect once, however often it comes. A request is
 * remembered by the registration that it made, or else by a record. Both are named by its id, and
 * share one space of names. The event's arena owns the records. */
#pragma once

#include "rules/parts/registrations.h"

typedef struct {
    const char *id;
    int64_t fingerprint;
    int64_t refused;
    const char *outcome; /* The provider makes it from `reply`, and the reverse. */
    int64_t forget_ms;   /* NONE for an `all` that made registrations. */

    const Reply *reply;
    bool is_new;
    const char *user; /* The provider reads it from `outcome`. */
    Erased erased;    /* The provider leaves that out of `outcome`. */
} RecordRow;

/* A copy of a user or of their data, outside their own registrations, which an erasure must find.
 */
typedef struct {
    const char *user_key; /* Or the key of the data that a refusal shows. */
    const char *name;
    int64_t forget_ms; /* That of the record `name`; or NONE, and `name` is a registration's. */
} PersonalCopyRow;

/* An event notes whether its registrations, and its records, have ever had an id that looks like a
 * step's name, and one that does not. Where only carts register, no id of a cart can then be a
 * registration's, nor a step's name a record's, and neither is looked up. */
#define ALL_KINDS_OF_IDS 15

const RecordRow *requests_find_record(const Event *event, const char *id);
bool requests_need_record(Context *context, Event *event, const char *id);

/* Whatever is stored under the id. */
bool requests_need_stored(Context *context, Event *event, const char *id);

/* In place of asking. requests_check_collisions() sees to it. */
void requests_assume_new(Event *event, const char *id);

/* Records a request, unless its registration's row or another step has done that. `lasts` keeps
 * the record as long as registrations. There is no undoing it. */
void requests_remember(Context *context, Event *event, const Reply *reply, bool lasts);

/* Rewrites a stored refusal. The event's requests wait until that is written. */
void requests_erase(Context *context, Event *event, const RecordRow *record, Erased erased);

void requests_note_copy(Context *context, Event *event, PersonalCopyRow copy);

/* Once all is decided: notes the kinds of the new registrations' names. */
void requests_note_names(Context *context, Event *event);

/* Once all is decided: asks for whatever proves that the assumed ids were new, where the event's
 * own inserts will not. A row in answer sets `assumed_wrongly`. */
void requests_check_collisions(Context *context, Event *event);
