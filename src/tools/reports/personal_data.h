/* Where the database knows of one user, for `erase` and `export`. Every call blocks, and none
 * takes a lock.
 *
 * A PersonalData starts zeroed but for its session, and owns the rest through its arena.
 */
#pragma once

#include <cJSON.h>

#include "base/list.h"
#include "base/map.h"
#include "rules/request.h"
#include "store/client/query.h"

typedef struct {
    int64_t id;
    const char *name;    /* NULL if it was deleted, and its rows are still being cleared away. */
    int64_t last_notice; /* The last that personal_data_mark_notices() found undelivered. */
} EventWithUser;

typedef struct {
    MYSQL *mysql;
    Spelled user;
    List events; /* Of EventWithUser. */
    Map events_by_id;
    List in_line;       /* Their waiters, entries and wishes, each described for people. */
    Map registrations;  /* Those whose notices may show their `data` and not their name, by event id
                           and registration. See rules/places/owners.h. */
    Map case_sensitive; /* The case-sensitive events, by name. */
    Arena arena;
} PersonalData;

/* From a command's argument. */
bool personal_data_set_user(PersonalData *personal, const char *given, Problem *problem);

bool personal_data_find(PersonalData *personal, Problem *problem);

/* Whether the `user` of a notice is this one. */
bool personal_data_is_named(const PersonalData *personal, const cJSON *notice, Arena *arena);

/* Whether a notice shows the `data` that a registration had before this user became its first. */
bool personal_data_is_from_guest(const PersonalData *personal, const cJSON *notice, Arena *arena);

/* Whether a notice names the user, or shows `data` that may be theirs. */
bool personal_data_is_in_notice(const PersonalData *personal, const char *notice);

/* Notes the notices of the user's events that `queue` has yet to deliver. */
bool personal_data_mark_notices(PersonalData *personal, const char *queue, Problem *problem);

/* Counts those of them that are still undelivered, and the rows that deleted events have left. */
bool personal_data_count_pending(const PersonalData *personal, const char *queue, int64_t *count,
                                 Problem *problem);
