/* How full events, their options and their halls are, for `status`. Every call blocks, and none
 * takes a lock. */
#pragma once

#include "reports/hall.h"
#include "rules/limits.h"

/* The counts of an event, an option or a row of seats. Members that do not apply are zero. */
typedef struct {
    const char *name;
    int64_t capacity; /* Or NONE. */
    int64_t confirmed, held, blocked;
    int64_t waiting, entered;
    int64_t reserved, reserved_until_ms; /* An option's settings. */
    int64_t kept;                        /* The places that are reserved now, and not yet taken. */
    const char *sale;                    /* As in the view headcount_sales. */
    bool is_sale_shown; /* An event's sale is not open, or an option's is not as its event's. */
    List options;       /* Of Occupancy, by name. */
} Occupancy;

/* Its arena owns all that it points to. */
typedef struct {
    List events; /* Of Occupancy, by name. */
    int64_t events_left_out;
    Hall hall; /* Only if one event was asked for. */
    Arena arena;
} OccupancyReport;

typedef struct {
    const char *event;   /* It must exist. Or NULL, for the first `limit` events by name. */
    const char *pattern; /* Or NULL. A * in it stands for any text. */
    int64_t limit;
} EventChoice;

/* `report` starts zeroed. */
bool occupancy_read(OccupancyReport *report, MYSQL *mysql, EventChoice choice, Problem *problem);

/* NONE without a limit. */
int64_t occupancy_available(const Occupancy *occupancy);

/* By how many the confirmed and held places pass the capacity, or 0. */
int64_t occupancy_short(const Occupancy *occupancy);
