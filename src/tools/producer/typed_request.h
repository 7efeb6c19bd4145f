/* Sending one request that a person has typed, and printing its reply. It blocks. */
#pragma once

#include "base/config.h"

/* `words` are KEY=VALUE words, one JSON object, or "-" for standard input. They end at NULL.
 * Returns the exit status. */
int typed_request_send(const RedisConfig *config, char *const *words, int64_t patience_ms);
