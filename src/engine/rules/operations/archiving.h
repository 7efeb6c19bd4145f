/* Removing an event's old rows. operation.h runs it. No tally changes: the event and its options
 * note how many of their confirmed places have no row any more, and a recount starts from that. */
#pragma once

#include "rules/operations/operation_stage.h"

/* A record or a cart that only `archive` removes. See ids/retention.h. */
typedef struct {
    const char *id;
    int64_t
        decided_ms; /* 0 for a cart of format 1 or 2, which has a record in each of its events. */
    int64_t is_needed; /* Whether anything that it is kept for is still there. */
} LastingRow;

extern const OperationKind ARCHIVING;
