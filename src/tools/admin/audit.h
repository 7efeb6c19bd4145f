/* Recounting events from their rows, with the same query and rules as the `recount` setting. It
 * blocks. Looking takes no lock; only an event that has to be repaired is locked, and then alone.
 */
#pragma once

#include <mysql.h>

#include "base/problem.h"
#include "rules/places/recount.h"

typedef struct Audit {
    MYSQL *mysql;
    bool repairs;
    void (*on_difference)(const char *event, const Difference *difference);
    void (*on_progress)(const struct Audit *audit); /* After each page of all events. */

    /* The results. */
    int64_t event_count;
    int64_t differing_count;
    int64_t unrepaired_count;
} Audit;

/* Of one event, or with NULL of all. */
bool audit_database(Audit *audit, const char *event, Problem *problem);
