/* A request is looked up under each deleted event of its event's name. To keep those few, the
 * oldest of a name, the keeper, takes over the ids of the others. Once a later one is purged, its
 * ids are copied to the keeper a page at a time, and its row is deleted.
 *
 * The ids are copied and not moved, because a transaction that has read the list of deleted events
 * may still look for them in the old place. The originals are pruned when their time is up. */
#pragma once

#include "rules/limits.h"
#include "store/sql/statements.h"

/* One page. Set the first three fields, which describe a deleted event that is locked. */
typedef struct {
    int64_t event_id;
    int64_t forget_ms;
    const char *done_to; /* The last id that is copied, or "". Borrowed. */

    int64_t keeper_id;
    int64_t count;
    char page_end[4 * MAX_NAME_BYTES + 1];
} IdMerge;

/* These are two round trips of one transaction. The second returns whether another page follows,
 * after `page_end`. It adds no statement if the event is the oldest of its name. */
void id_merge_read(IdMerge *merge, Statements *statements);
bool id_merge_write(const IdMerge *merge, Statements *statements);
