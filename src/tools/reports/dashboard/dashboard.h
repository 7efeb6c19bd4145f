/* Showing the state of a queue and its events, to people or as JSON. */
#pragma once

#include "producer/producer.h"
#include "reports/dashboard/canvas.h"
#include "reports/order_report.h"

/* One look at both servers. A server's problem is empty if it answered. */
typedef struct {
    const char *prefix;
    const char *pattern; /* That the events' names match, or NULL. */
    QueueOverview queue;
    Problem queue_problem;
    OccupancyReport occupancy;
    OrderReport orders; /* It lives in the arena of `occupancy`. */
    Problem fill_problem;
    double rate; /* Requests answered a second, or negative if that is not known. */
} Snapshot;

/* Both leave out what a server did not tell. */
void dashboard_add_text(Buffer *out, const Snapshot *snapshot, Style style);
void dashboard_add_json(Buffer *out, const Snapshot *snapshot);
