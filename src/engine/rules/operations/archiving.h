/* Removing an event's old rows. operation.h runs it. No tally changes: the event and its options
 * note how many of their confirmed places have no row any more, and a recount starts from that. */
#pragma once

#include "rules/operations/operation_stage.h"

/* Formats 1 and 2 recorded a cart with each of its events. */
typedef struct {
    const char *id;
    int64_t has_lines; /* Whether any registration that it made in this event is left. */
} OldCartRow;

extern const OperationKind ARCHIVING;
