/* The fields of what the daemon sends, each declared once for the schema. An event's and an
 * option's settings are declared in rules/event_settings.c. A test holds this table to render.c. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* The objects that can have a field. */
typedef enum {
    IN_ANY_REPLY = 1,
    IN_REGISTRATION = 2, /* In a reply about one, and in a notice. */
    IN_REGISTRATION_REPLY = 4,
    IN_EVENT_REPLY = 8,
    IN_STEPS_REPLY = 16,
    IN_BATCH_REPLY = 32,
    IN_OPTION = 64,
    IN_NOTICE = 128,
    IN_CHANGE = 256,
    IN_REJECTION = 512,
    IN_ORDER_REPLY = 1024,
    IN_LINE = 2048,
} ReplyPlace;

typedef struct {
    const char *name;
    const char *schema; /* Of its value, as JSON. */
    unsigned places;
    unsigned certain_places; /* Those that always have it, refusals aside. */
} ReplyField;

/* Two may share a name if no object has both. It ends at one without a name. */
extern const ReplyField REPLY_FIELDS[];
