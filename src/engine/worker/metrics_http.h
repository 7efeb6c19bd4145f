/* Serves /metrics and /healthz from the daemon's own loop, so an answer also shows that the loop is
 * turning. The server borrows the Metrics until it is stopped. */
#pragma once

#include <uv.h>

#include "base/problem.h"
#include "worker/metrics.h"

typedef struct MetricsServer MetricsServer;

/* `listen` is host:port, and looking up its host blocks. Returns NULL if it cannot listen. */
MetricsServer *metrics_server_start(uv_loop_t *loop, const char *listen, const Metrics *metrics,
                                    Problem *problem);

/* Takes NULL too. The loop must turn once more, which frees the server. */
void metrics_server_stop(MetricsServer *server);
