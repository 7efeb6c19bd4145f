/* How full events, their options and their halls are, for `status`. Every call blocks, and none
 * takes a lock. */
#pragma once

#include "base/list.h"
#include "rules/limits.h"
#include "store/client/query.h"

/* Whether the times let a newcomer in. */
typedef enum {
    SALE_OPEN,
    SALE_NOT_OPEN,
    SALE_CLOSED,
} Sale;

/* Of an event, an option or a row of seats. What one of them does not have is zero. */
typedef struct {
    const char *name;
    int64_t capacity; /* Or NONE. */
    int64_t confirmed, held, blocked;
    int64_t waiting, entered;
    int64_t reserved, reserved_until_ms; /* An option's settings. */
    int64_t kept;                        /* The places that are reserved now, and not yet taken. */
    bool is_cancelled;
    Sale sale;
    bool has_own_sale; /* An option whose `sale` is not its event's. */
    List options;      /* Of Occupancy, by name. */
} Occupancy;

/* The letters in SeatRun.seats. */
#define SHOWN_FREE '.'
#define SHOWN_HELD 'h'
#define SHOWN_CONFIRMED 'x'
#define SHOWN_BLOCKED '#'
#define SHOWN_REMOVED '_'

typedef struct {
    const char *row;
    const char *first_label, *last_label;
    char *seats;
} SeatRun;

/* It owns all of this through its arena. */
typedef struct {
    List events; /* Of Occupancy, by name. */
    int64_t events_left_out;
    List hall; /* Of SeatRun, best first. Only if one event was asked for. */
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
