/* Pages of notices. They go out in rounds, in which each event that has some gets an equal turn, so
 * that no event waits for another's backlog. */
#pragma once

#include "store/page.h"

#define ROUND_NOTICES 4000

typedef struct {
    int64_t event_id;
    int64_t first; /* The numbers of the notices that are left in this turn. */
    int64_t last;
} Turn;

typedef struct {
    Page page;
    Turn turns[ROUND_NOTICES];
    int turn_count;
    int next_turn;
    int64_t listed_to; /* The last event listed, if one round cannot take them all. Else 0. */
} Outbox;

void outbox_init(Outbox *outbox, const char *prefix);
