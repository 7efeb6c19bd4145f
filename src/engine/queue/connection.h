/* One asynchronous Redis connection on the loop, with a deadline. One that fails only records why,
 * and goes quiet; its owner finds out from redis_connection_advance() and closes it. */
#pragma once

#include <hiredis.h>
#include <uv.h>

#include "base/buffer.h"
#include "queue/locate.h"

typedef struct RedisConnection RedisConnection;

/* Never called once the connection has failed. The reply, which may be an error, is valid during
 * the call only. */
typedef void ReplyHandler(void *owner, const redisReply *reply);

/* Logs in and selects the database. Commands can be sent at once. */
RedisConnection *redis_connection_open(uv_loop_t *loop, const RedisConfig *config,
                                       const Located *located, void *owner);

/* Takes NULL too. It must not be called from one of the connection's own handlers. */
void redis_connection_close(RedisConnection *connection);

/* Commands are written in Redis's own format, an argument at a time. */
void resp_add_count(Buffer *command, size_t argument_count);
void resp_add_argument(Buffer *command, Span argument);
void resp_add_joined(Buffer *command, const char *start, const char *end);
void resp_add_number(Buffer *command, int64_t number);
void redis_connection_send(RedisConnection *connection, const Buffer *command,
                           ReplyHandler *handler);

/* Writes what was sent, and checks the deadline. Returns why the connection has failed, or NULL. */
const char *redis_connection_advance(RedisConnection *connection);

void redis_connection_fail(RedisConnection *connection, const char *cause);
size_t redis_connection_awaited_count(const RedisConnection *connection);

/* How much of a reply that is not yet whole has come. */
size_t redis_connection_unread_bytes(const RedisConnection *connection);
