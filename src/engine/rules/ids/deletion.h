/* Deleting an event, and the ids that outlast it. The event's row goes at once, which frees its
 * name and hides its other rows; the store clears those away later. Until the ids are forgotten, a
 * request for that name is also looked up under the deleted events, which the store merges into
 * one. */
#pragma once

#include "rules/needs.h"

/* Marks the record of a delete_event's id in a merged event. No request's is negative. It is
 * stored. */
#define DELETION_FINGERPRINT INT64_C(-1)

typedef struct {
    int64_t id;
    const char *name;
    const char *request_id; /* Of the delete_event, or "" once that is among its records. */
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

/* Makes an absent event present, knowing how long it must ask. */
void deletion_create_event(Context *context, Event *event);

/* Its later requests wait for another transaction. There is no undoing it. */
void deletion_start(Context *context, Event *event);
bool deletion_has_started(const Event *event);
