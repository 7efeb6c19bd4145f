/* Remembered requests: what makes a request take effect once, however often it comes. A request is
 * remembered by the registration that it made, or else by a record. Both are named by its id, and
 * share one space of names with the records of carts, which are in carts.h. The event's arena owns
 * the records. */
#pragma once

#include "rules/changes.h"
#include "rules/ids/retention.h"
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

/* The event's row rules most look-ups out. For its registrations, its records and its carts,
 * `kinds_of_ids` notes whether there has been an id that looks like a step's name, and one that
 * does not. So where only carts register, no cart's id is sought among the registrations. And
 * `record_filter` is a Bloom filter of its records' ids, which works while those are few. */
bool requests_may_have(const Event *event, const char *id, TableId table);
void requests_note_id(Event *event, const char *id, TableId table);

/* Whether anything but that cart itself can have taken the name of one of its steps. Mostly not,
 * and then the steps that are not kept cost no look-up. */
bool requests_may_have_step_names(const Event *event, const char *cart_id);

/* What `kinds_of_ids` and `record_filter` are for an event of which nothing is known, but that it
 * has no carts. */
#define ALL_KINDS_OF_IDS 15
#define FULL_RECORD_FILTER (-1)

const RecordRow *requests_find_record(const Event *event, const char *id);
bool requests_need_record(Context *context, Event *event, const char *id);

/* Whatever is stored under the id. */
bool requests_need_stored(Context *context, Event *event, const char *id);

/* In place of asking. requests_check_collisions() sees to it. */
void requests_assume_new(Event *event, const char *id);

/* For the context's present cause. `kept_for` may be NULL. */
RecordRow requests_new_record(const Context *context, const Reply *reply, const KeptFor *kept_for);

/* Records a request, unless its registration's row or another step has done that. There is no
 * undoing it. */
void requests_remember(Context *context, Event *event, const Reply *reply, const KeptFor *kept_for);

/* Once all is decided: notes the kinds of the new registrations' names. */
void requests_note_names(Context *context, Event *event);

/* Once all is decided: asks for whatever proves that the assumed ids were new, where the event's
 * own inserts will not. A row in answer sets `assumed_wrongly`. */
void requests_check_collisions(Context *context, Event *event);
RowReceiver requests_receive_collision;
