/* The daemon's way to its Redis: finds the server, keeps two connections to it, and starts over
 * with back-off when anything fails. One connection calls scripts. The other, the wake-up
 * connection, waits for the request list to have something in it, because a blocking command stalls
 * its connection. */
#pragma once

#include "queue/connection.h"
#include "queue/scripts.h"

#define TOKEN_BYTES 160
#define ODD_REPLY_TEXT "a script gave a reply of the wrong form"

typedef struct RedisSession RedisSession;

/* Told at the end of a wait for a wake-up that began with the request list empty: the list stayed
 * empty at least until `until_ns`. Both times are by uv_hrtime(). */
typedef void EmptyListHandler(void *owner, uint64_t began_ns, uint64_t until_ns);

/* Borrows the config until it has stopped. Handlers get `owner`. */
RedisSession *redis_session_start(uv_loop_t *loop, const RedisConfig *config,
                                  EmptyListHandler *on_empty_list, void *owner);
void redis_session_stop(RedisSession *session);

/* Connects, writes what was sent, and notices failures. Returns false while the session is not
 * connected, and also once whenever awaited replies have been lost. */
bool redis_session_advance(RedisSession *session);

/* What every script gets as its first argument. */
void redis_session_set_token(RedisSession *session, const char *token);

/* Returns the buffer for the caller to add the other arguments to, before redis_session_call(). */
Buffer *redis_session_prepare(RedisSession *session, Lua lua, List other_keys,
                              size_t argument_count);
void redis_session_call(RedisSession *session, ReplyHandler *handler);

/* Every handler calls this first. An error reply fails the connection, and gives false. */
bool redis_session_accepts(RedisSession *session, const redisReply *reply);

/* Fails the connection, for a reply that the handler cannot use. */
void redis_session_fail(RedisSession *session, const char *cause);

/* After a claim that found nothing: whether there may be requests now. If not, the session starts
 * to wait for a wake-up. */
bool redis_session_has_woken(RedisSession *session);
bool redis_session_awaits_wakeup(const RedisSession *session);

/* Use this in place of redis_session_call() while a wake-up is awaited. Redis runs the call as soon
 * as the wait ends, which saves a round trip. Only one such call may be open. Its reply is lost if
 * an oversized request makes the session replace the wake-up connection. */
void redis_session_call_on_wakeup(RedisSession *session, ReplyHandler *handler);

/* The handler of the call on wake-up will not be called, though Redis may still run the script. */
void redis_session_abandon_call_on_wakeup(RedisSession *session);

size_t redis_session_awaited_count(const RedisSession *session);
bool redis_session_is_up(const RedisSession *session);

/* While the session is not up: Redis's error, or NULL if Redis could not be reached. */
const char *redis_session_refusal(const RedisSession *session);

/* A fault that waiting will not mend, such as a Redis that is too old, or NULL. */
const char *redis_session_fatal_error(const RedisSession *session);
