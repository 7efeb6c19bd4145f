/* Deleting an event, and the ids that outlast it. The event's row goes at once, which frees its
 * name and hides its other rows; the store clears those away later. Until the ids are forgotten, a
 * request for that name is also looked up under the deleted events, which the store merges into
 * one. */
#pragma once

#include "rules/needs.h"

/* The stored fingerprint of a delete_event's record, once its event has been merged. No real
 * fingerprint is negative. */
#define DELETION_FINGERPRINT INT64_C(-1)

typedef struct {
    int64_t id;
    const char *name;
    const char *request_id; /* The delete_event's id, or "" once a record holds that. */
    int64_t forget_ms;
} DeletedEventRow;

typedef enum {
    OLD_ID_UNUSED,
    OLD_ID_DELETED_IT, /* It is that of a delete_event. */
    OLD_ID_USED,
} OldId;

/* What the deleted events of its name know of an id. */
bool deletion_need_id(Context *context, Event *event, const char *id);
OldId deletion_recall_id(const Context *context, const Event *event, const char *id);

/* Makes an absent event present, and notes until when its requests must be looked up under the
 * deleted events of its name. */
void deletion_create_event(Context *context, Event *event);

/* Deletes the event at the end of this transaction. Later requests for its name wait for the next.
 * There is no undoing it. */
void deletion_start(Context *context, Event *event);
bool deletion_has_started(const Event *event);
