/* One asynchronous Redis connection on the loop, with a deadline. A link that fails only records
 * why, and goes quiet; its owner finds out from link_step() and closes it. */
#pragma once

#include <hiredis.h>
#include <uv.h>

#include "base/buffer.h"
#include "queue/locate.h"

typedef struct Link Link;

/* Never called once the link has failed. The reply, which may be an error, is valid during the
 * call only. */
typedef void ReplyHandler(void *owner, const redisReply *reply);

/* Logs in and selects the database. Commands can be sent at once. */
Link *link_open(uv_loop_t *loop, const RedisConfig *config, const Located *located, void *owner);

/* Takes NULL too. Not from one of its own handlers. */
void link_close(Link *link);

/* Commands are written in Redis's own format, an argument at a time. */
void link_add_count(Buffer *command, size_t argument_count);
void link_add_argument(Buffer *command, Span argument);
void link_add_joined(Buffer *command, const char *start, const char *end);
void link_add_number(Buffer *command, int64_t number);
void link_send(Link *link, const Buffer *command, ReplyHandler *handler);

/* Writes what was sent, and checks the deadline. Returns why the link has failed, or NULL. */
const char *link_step(Link *link);

void link_fail(Link *link, const char *cause);
size_t link_awaited_count(const Link *link);

/* How much of a reply that is not yet whole has come. */
size_t link_unread_bytes(const Link *link);
