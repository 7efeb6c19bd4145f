/* The daemon: one loop that takes requests from the queue, has the database decide them, and
 * answers. This folder is the only one that knows both. */
#pragma once

#include <stdbool.h>

#include "base/config.h"

/* Runs until SIGTERM or SIGINT. Returns false if it had to give up, and has logged why. */
bool daemon_main(const Config *config);
