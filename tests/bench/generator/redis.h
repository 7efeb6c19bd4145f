/* Blocking calls to Redis that end the process on any failure, an error reply included. */
#ifndef HEADCOUNT_BENCH_REDIS_H
#define HEADCOUNT_BENCH_REDIS_H

#include "script.h"

#include <hiredis.h>

/* The caller frees the context. */
redisContext *redis_connect(const char *socket);

/* Sends the commands that were appended. */
void redis_flush(redisContext *redis);

/* Sends the commands that were appended, and waits for one reply. The caller frees it. */
redisReply *redis_await(redisContext *redis);

/* Reads once from a socket that is readable. */
void redis_read(redisContext *redis);

/* The next reply that has been read, or NULL. The caller frees it. */
redisReply *redis_take(redisContext *redis);

/* A request for headcount has two fields: its reply list, then its JSON. */
const char *reply_list_of(const Request *request);
void redis_append_push(redisContext *redis, const char *queue, const Request *request);

#endif
