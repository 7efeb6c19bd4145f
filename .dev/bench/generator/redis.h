/* Blocking calls to Redis that end the process on any failure, an error reply included. */
#ifndef HEADCOUNT_BENCH_REDIS_H
#define HEADCOUNT_BENCH_REDIS_H

#include "script.h"

#include <hiredis.h>

/* The caller frees the context. */
redisContext *redis_connect(const char *socket);

/* Sends a prepared request at once, past the context's buffer. */
void redis_send(redisContext *redis, const Request *request);

/* Sends the commands that were appended, and waits for one reply. The caller frees it. */
redisReply *redis_await(redisContext *redis);

/* Reads once from a socket that is readable. */
void redis_read(redisContext *redis);

/* The next reply that has been read, or NULL. The caller frees it. */
redisReply *redis_take(redisContext *redis);

/* A request for headcount has two fields: its reply list, then its JSON. */
const char *reply_list_of(const Request *request);
/* These add a command to the request's `wire`, so that no clock runs while it is spelled out. */
void redis_prepare(Request *request, int word_count, const char **words);
void redis_prepare_push(Request *request, const char *queue);

void redis_append(redisContext *redis, const Request *request);

#endif
