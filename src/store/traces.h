/* Where the database knows of one user, for `erase`. Every call blocks, and none takes a lock.
 *
 * A Traces starts zeroed but for its session and user, and owns the rest through its arena. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "rules/request.h"
#include "store/client/query.h"

typedef struct {
    int64_t id;
    const char *name;    /* NULL if it was deleted, and its rows are still being cleared away. */
    int64_t last_notice; /* The last of those that traces_mark_notices() found undelivered. */
} TracedEvent;

/* A registration that the user has passed on. */
typedef struct {
    const char *foreign_data; /* Its `data` if that is now someone else's, or NULL. */
} PassedOn;

typedef struct {
    MYSQL *mysql;
    Spelled user;
    List events; /* Of TracedEvent. */
    Map events_by_id;
    Map passed_on;      /* By event and registration. */
    Map with_data;      /* The user's own registrations that have `data`, likewise. */
    Map owned_data;     /* By event id and data key. See rules/parts/owners.h. */
    Map case_sensitive; /* The events that are, by name. */
    Arena arena;
} Traces;

bool traces_find(Traces *traces, Problem *problem);

/* Whether a notice names the user, or shows `data` that may be theirs. */
bool traces_match_notice(const Traces *traces, const char *notice);

/* Notes the notices of the traced events that `queue` has yet to deliver. */
bool traces_mark_notices(Traces *traces, const char *queue, Problem *problem);

/* Counts those of them that are still undelivered, and the rows that deleted events have left. */
bool traces_count_pending(const Traces *traces, const char *queue, int64_t *count,
                          Problem *problem);
