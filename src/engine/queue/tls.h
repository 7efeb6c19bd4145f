/* TLS to Redis and to its Sentinels. It needs hiredis 1.x with its SSL library; a build without
 * refuses the setting. */
#pragma once

#include <hiredis.h>

#include "base/config.h"
#include "base/problem.h"

/* Starts the handshake on a new connection, and on a blocking one also ends it. The server's
 * certificate must name `host`. */
bool redis_start_tls(redisContext *redis, const TlsConfig *config, const char *host,
                     Problem *problem);
