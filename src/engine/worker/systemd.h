/* Tells systemd how the daemon is doing: when its start is over, a status line, when it is
 * stopping, and that its loop still turns. Without systemd it says nothing. It borrows the Metrics
 * until it is stopped. */
#pragma once

#include <uv.h>

#include "worker/metrics.h"

typedef struct Systemd Systemd;

Systemd *systemd_start(uv_loop_t *loop, const Metrics *metrics);

/* Call this whenever the role changes. */
void systemd_update(Systemd *systemd);

/* Takes NULL too. The loop must turn once more, which frees the Systemd. */
void systemd_stop(Systemd *systemd);
