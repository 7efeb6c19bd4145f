/* The daemon's way to its Redis: finds the server, keeps two connections to it, and starts over
 * with back-off when anything fails. One connection calls scripts. The other, the doorbell, waits
 * for the request list to have something in it, because a blocking command stalls its connection.
 */
#pragma once

#include "queue/connection.h"
#include "queue/scripts.h"

typedef struct RedisSession RedisSession;

/* Borrows the config until it has stopped. Handlers get `owner`. */
RedisSession *redis_session_start(uv_loop_t *loop, const RedisConfig *config, void *owner);
void redis_session_stop(RedisSession *session);

/* Connects, writes what was sent, and notices failures. Returns false while it is not connected,
 * and from any step that loses awaited replies. */
bool redis_session_step(RedisSession *session);

/* Returns the buffer for the caller to add the arguments to, before redis_session_call(). */
Buffer *redis_session_prepare(RedisSession *session, Lua lua, size_t argument_count);
void redis_session_call(RedisSession *session, ReplyHandler *handler);

/* For the top of every handler. An error reply fails the connection, and gives false. */
bool redis_session_accepts(RedisSession *session, const redisReply *reply);

/* Whether there may be requests now, for one who last found none. Otherwise it listens. */
bool redis_session_has_rung(RedisSession *session);
bool redis_session_is_listening(const RedisSession *session);

/* In place of redis_session_call(), while it is listening: Redis runs the call when the doorbell
 * rings or times out, which saves a round trip. One at a time. An oversized request loses it. */
void redis_session_call_at_ring(RedisSession *session, ReplyHandler *handler);

/* That call's reply will not come, though Redis may still run it. */
void redis_session_abandon_call_at_ring(RedisSession *session);

size_t redis_session_awaited_count(const RedisSession *session);
bool redis_session_is_up(const RedisSession *session);

/* Why waiting is of no use, or NULL. */
const char *redis_session_fatal_error(const RedisSession *session);
