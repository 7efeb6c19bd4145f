/* Keeps the gauges in the context's Metrics current, and logs when the daemon's role changes. A
 * zeroed Health is ready. */
#pragma once

#include "worker/context.h"

typedef struct {
    Role logged_role;
    uint64_t idle_ms; /* When it last had nothing to do. */
} Health;

/* Returns whether the role has changed. */
bool health_update(Health *health, WorkerContext *context);
