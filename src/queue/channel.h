/* The daemon's way to its Redis: finds the server, keeps two links to it, and starts over with
 * back-off when anything fails. One link calls scripts. The other, the doorbell, waits for the
 * request list to have something in it, because a blocking command stalls its connection. */
#pragma once

#include "queue/link.h"
#include "queue/scripts.h"

typedef struct Channel Channel;

/* Borrows the config until it has stopped. Handlers get `owner`. */
Channel *channel_start(uv_loop_t *loop, const RedisConfig *config, void *owner);
void channel_stop(Channel *channel);

/* Connects, writes what was sent, and notices failures. Returns false while it is not connected,
 * and from any step that loses awaited replies. */
bool channel_step(Channel *channel);

/* Returns the buffer for the caller to add the arguments to, before channel_call(). */
Buffer *channel_prepare(Channel *channel, Lua lua, size_t argument_count);
void channel_call(Channel *channel, ReplyHandler *handler);

/* For the top of every handler. An error reply fails the connection, and gives false. */
bool channel_accepts(Channel *channel, const redisReply *reply);

/* Whether there may be requests now, for one who last found none. Otherwise it listens. */
bool channel_has_rung(Channel *channel);
bool channel_is_listening(const Channel *channel);

/* In place of channel_call(), while it is listening: Redis runs the call when the doorbell
 * rings or times out, which saves a round trip. One at a time. An oversized request loses it. */
void channel_call_at_ring(Channel *channel, ReplyHandler *handler);

/* That call's reply will not come, though Redis may still run it. */
void channel_abandon_call_at_ring(Channel *channel);

size_t channel_awaited_count(const Channel *channel);
bool channel_is_up(const Channel *channel);

/* Why waiting is of no use, or NULL. */
const char *channel_hopeless(const Channel *channel);
