/* Tells systemd how the daemon is doing: when its start is over, a status line, when it is
 * stopping, and that its loop still turns. Without systemd it says nothing. It borrows the Metrics
 * until it is stopped. */
#pragma once

#include <uv.h>

#include "worker/metrics.h"

typedef struct Supervisor Supervisor;

Supervisor *supervisor_start(uv_loop_t *loop, const Metrics *metrics);

/* Call this whenever the role changes. */
void supervisor_update(Supervisor *supervisor);

/* Takes NULL too. The loop must turn once more, which frees the supervisor. */
void supervisor_stop(Supervisor *supervisor);
