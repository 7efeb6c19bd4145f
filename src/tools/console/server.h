/* Starting the console, and serving until SIGTERM or SIGINT. */
#pragma once

#include "base/config.h"
#include "base/problem.h"

/* `listen` is a host:port, or NULL for the one in the settings. */
bool server_run(const Config *config, const char *listen, bool is_read_only, Problem *problem);
