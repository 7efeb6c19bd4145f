/* What `status` says of orders: how many there are, or what one of them has. Every call blocks, and
 * none takes a lock. */
#pragma once

#include "base/list.h"
#include "store/client/query.h"

/* A row of the view headcount_order_lines. */
typedef struct {
    const char *line, *event, *registration, *status;
    int64_t quantity, redeemed; /* NONE if it was passed on. */
} ReportedPart;

/* It starts zeroed, and the arena that it is read with owns what it points to. */
typedef struct {
    int64_t count, held_count;
    const char *name; /* The rest is only of the one order that was asked for. */
    const char *status;
    int64_t version, expires_ms; /* The time is NONE unless it is held. */
    List parts;                  /* Of ReportedPart, by line. */
} OrderReport;

/* Reads the `order`, which must exist. With NULL, it counts all. */
bool order_report_read(OrderReport *report, Arena *arena, MYSQL *mysql, const char *order,
                       Problem *problem);
