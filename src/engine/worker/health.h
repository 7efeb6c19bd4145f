/* Keeps the gauges in the worker's Metrics current, and logs when the daemon's role changes. A
 * zeroed Health is ready. */
#pragma once

#include "worker/worker.h"

typedef struct {
    Role logged_role;
    uint64_t idle_ms; /* When the worker last had nothing to do. */
} Health;

/* Returns whether the role has changed. */
bool health_update(Health *health, Worker *worker);
