/* Clearing away the rows of a deleted event, one small step for each run of the task. Its ids stay,
 * as request records that say nothing else, until they are forgotten. Its notices and changes are
 * left to be delivered. */
#pragma once

#include "rules/changes.h"
#include "store/client/task.h"
#include "store/id_merge.h"

typedef struct Purge {
    Task task;
    void (*step)(struct Purge *purge, Statements *statements);

    int64_t event_id; /* 0 if it found none to clear. */
    char name[MAX_NAME_BYTES + 1];
    int64_t forget_ms;
    int64_t stage;
    char done_to[4 * MAX_NAME_BYTES + 1];
    char page_end[4 * MAX_NAME_BYTES + 1];
    int64_t counts[TABLE_COUNT]; /* The rows of this step. */
    IdMerge merge;
} Purge;

void purge_init(Purge *purge);
