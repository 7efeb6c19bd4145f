/* Finding the Redis server that holds a queue now: directly, through Sentinel, or by following a
 * Cluster's redirection. Everything here blocks, so the daemon calls it from a background thread.
 */
#pragma once

#include <hiredis.h>
#include <stdbool.h>

#include "base/config.h"
#include "base/endpoint.h"
#include "base/problem.h"

#define REDIS_DEADLINE_MS 5000

typedef struct {
    /* Logged in, with the database selected and REDIS_DEADLINE_MS as its timeout. The caller owns
     * it and ends it with redisFree(). */
    redisContext *redis;
    bool is_on_socket;
    Endpoint named;    /* As the settings, a Sentinel or the Cluster call it. */
    Endpoint peer;     /* The same with a numeric address. */
    char address[280]; /* For people. */
    bool is_fatal;     /* It failed in a way that waiting will not mend. */
} Located;

bool locate_redis(Located *located, const RedisConfig *config, Problem *problem);

/* As locate_redis(), but also tries `nodes`, the Cluster's nodes that earlier calls have found, in
 * case the configured ones are gone. `nodes` starts out empty, and this call keeps it current. */
bool locate_redis_among(Located *located, const RedisConfig *config, Endpoints *nodes,
                        Problem *problem);

/* Asks the Sentinels, in turn, where the master is. */
bool locate_master(const RedisConfig *config, Endpoint *master, Problem *problem);

/* Runs a command. Returns a reply for the caller to free, or NULL and the problem if the
 * connection failed or Redis answered with an error. */
redisReply *redis_ask(redisContext *redis, Problem *problem, const char *format, ...);

/* Frees a result of redis_ask(), and says whether it was a reply. */
bool redis_succeeded(redisReply *reply);

/* One field of INFO, named with its colon. Gives "" if the account may not ask. */
void redis_read_info(redisContext *redis, const char *section, const char *field,
                     char (*value)[32]);

/* Fails if the server may evict the queue, or if it is too old, which also sets `is_fatal`. */
bool redis_check_server(Located *located, Problem *problem);

/* Calls `warn` for each server setting that weakens a promise. */
void redis_review_server(redisContext *redis, void (*warn)(const char *format, ...));
