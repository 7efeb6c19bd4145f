/* Following the change feed on standard output, until Ctrl-C. It blocks. */
#pragma once

#include "base/config.h"

/* Starts with the last `count` changes of the `event`, or with NULL of all. It returns only after a
 * failure, with the exit status. */
int feed_printer_run(const RedisConfig *config, const char *event, int64_t count, bool as_json);
