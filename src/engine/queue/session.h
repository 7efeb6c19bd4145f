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

/* Connects, writes what was sent, and notices failures. Returns false while it is not connected,
 * and from any call that loses awaited replies. */
bool redis_session_advance(RedisSession *session);

/* What every script gets as its first argument. */
void redis_session_set_token(RedisSession *session, const char *token);

/* Returns the buffer for the caller to add the other arguments to, before redis_session_call(). */
Buffer *redis_session_prepare(RedisSession *session, Lua lua, List other_keys,
                              size_t argument_count);
void redis_session_call(RedisSession *session, ReplyHandler *handler);

/* For the top of every handler. An error reply fails the connection, and gives false. */
bool redis_session_accepts(RedisSession *session, const redisReply *reply);

/* For a reply that the handler cannot use. */
void redis_session_fail(RedisSession *session, const char *cause);

/* After a claim that found nothing: whether there may be requests now. If not, the session starts
 * to wait for a wake-up. */
bool redis_session_has_woken(RedisSession *session);
bool redis_session_awaits_wakeup(const RedisSession *session);

/* In place of redis_session_call(), while a wake-up is awaited: Redis runs the call as soon as that
 * comes or times out, which saves a round trip. One at a time. An oversized request loses it. */
void redis_session_call_on_wakeup(RedisSession *session, ReplyHandler *handler);

/* That call's reply will not come, though Redis may still run it. */
void redis_session_abandon_call_on_wakeup(RedisSession *session);

size_t redis_session_awaited_count(const RedisSession *session);
bool redis_session_is_up(const RedisSession *session);

/* While it is not up: what Redis said, or NULL if it could not be reached. */
const char *redis_session_refusal(const RedisSession *session);

/* Why waiting is of no use, or NULL. */
const char *redis_session_fatal_error(const RedisSession *session);
