/* What the worker counts, and how it is doing. The worker owns the one Metrics and keeps it
 * current; others only read it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/problem.h"
#include "queue/queue.h"
#include "rules/ops/ops.h"

#define MOST_HISTOGRAM_BOUNDS 17

typedef struct {
    const double *bounds; /* Rising upper bounds. */
    size_t bound_count;
    uint64_t counts[MOST_HISTOGRAM_BOUNDS + 1]; /* For each bound, and for larger values. */
    double sum;
} Histogram;

typedef enum {
    ROLE_WAITING, /* It cannot work or stand by yet. */
    ROLE_HALTED,  /* Its database is behind the queue's mark. */
    ROLE_STANDBY,
    ROLE_ACTIVE,
    ROLE_STOPPING,
} Role;

typedef enum {
    RETRY_LOCKED,   /* Something else held a lock. */
    RETRY_CONFLICT, /* A FAILURE_CONFLICT, or two creating one event. */
    RETRY_REPEAT,   /* An id that was assumed new was not. */
    RETRY_DATA,     /* The database refused a row. */
    RETRY_OUTAGE,
    RETRY_COUNT
} RetryCause;

typedef enum {
    OVERLAP_COMMITTED,
    OVERLAP_DISCARDED,
    OVERLAP_COUNT
} OverlapEnd;

typedef struct {
    uint64_t requests[OP_COUNT][STATUS_COUNT];
    uint64_t rejected;
    uint64_t delivered[STREAM_COUNT];
    uint64_t retries[RETRY_COUNT];
    uint64_t overlaps[OVERLAP_COUNT]; /* Batches that followed another. */
    uint64_t recoveries;              /* Times that work in flight had to be taken up again. */
    Histogram decision_seconds;       /* From a request's claim to its commit. */
    Histogram batch_requests;

    Role role;
    bool redis_up;
    bool database_up;
    Problem redis_refusal; /* What a server that is not up said, or "" if it is unreachable. */
    Problem database_refusal;
    Problem halt;    /* The cause and the next step, or "". */
    bool stalled;    /* Requests are waiting, and no work has got on for 15 s. */
    int64_t backlog; /* In the request list. */
    int64_t in_flight;
    int connections_open;
    int connections_busy;
} Metrics;

void metrics_init(Metrics *metrics);
void histogram_observe(Histogram *histogram, double value);
