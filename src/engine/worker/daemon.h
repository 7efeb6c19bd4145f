/* The daemon: one loop that takes requests from the queue, has the rules decide them in
 * transactions of the store, and answers. Of the engine's folders, only this one uses both the
 * queue and the store. */
#pragma once

#include <stdbool.h>

#include "base/config.h"

/* Runs until SIGTERM or SIGINT. Returns false if it had to give up, and has logged why. */
bool daemon_main(const Config *config);
