/* hiredis's own libuv adapter drops socket errors before 1.0.2, so this is ours. hiredis ends a
 * context in several ways, and not all of them call back, but all of them call `cleanup`. */
#include "queue/link.h"

#include <async.h>
#include <stdlib.h>

#include "base/memory.h"

struct Link {
    uv_loop_t *loop;
    redisAsyncContext *context; /* NULL once hiredis has let go. */
    void *owner;
    uv_poll_t poll;
    bool has_poll;
    bool is_closed;
    bool wants_write;
    int watched_events;
    size_t awaited_count;
    uint64_t heard_ms;
    bool has_failed;
    Problem problem;
};

typedef struct {
    Link *link;
    ReplyHandler *handler;
} Awaited;

void link_fail(Link *link, const char *cause)
{
    if (!link->has_failed)
        problem_set(&link->problem, "%s", cause);
    link->has_failed = true;
}

static void free_if_done(Link *link)
{
    if (link->is_closed && !link->has_poll)
        free(link);
}

static void on_poll_closed(uv_handle_t *poll)
{
    Link *link = poll->data;
    link->has_poll = false;
    free_if_done(link);
}

static void on_cleanup(void *data)
{
    Link *link = data;
    link_fail(link, link->context->c.err ? link->context->c.errstr : "the connection was closed");
    link->context = NULL;
    uv_close((uv_handle_t *)&link->poll, on_poll_closed);
}

static void on_add_write(void *data)
{
    ((Link *)data)->wants_write = true;
}

static void on_delete_write(void *data)
{
    ((Link *)data)->wants_write = false;
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    Link *link = poll->data;
    if (status < 0) {
        link->watched_events = 0; /* libuv has stopped watching. Reading will say why. */
        events = UV_READABLE | UV_WRITABLE;
    }
    link->heard_ms = uv_now(link->loop);
    if (events & UV_READABLE)
        redisAsyncHandleRead(link->context);
    if (link->context && (events & UV_WRITABLE))
        redisAsyncHandleWrite(link->context);
}

static void on_reply(redisAsyncContext *context, void *reply, void *data)
{
    (void)context;
    Awaited awaited = *(Awaited *)data;
    Link *link = awaited.link;
    free(data);
    link->awaited_count--;
    if (!reply || link->has_failed)
        return;
    if (awaited.handler)
        awaited.handler(link->owner, reply);
    else if (((redisReply *)reply)->type == REDIS_REPLY_ERROR)
        link_fail(link, ((redisReply *)reply)->str);
}

void link_add_count(Buffer *command, size_t argument_count)
{
    buffer_format(command, "*%zu\r\n", argument_count);
}

static void add_length(Buffer *command, size_t length)
{
    buffer_add_char(command, '$');
    buffer_add_number(command, (int64_t)length);
    buffer_add(command, "\r\n");
}

void link_add_argument(Buffer *command, Span argument)
{
    add_length(command, argument.length);
    buffer_add_bytes(command, argument.bytes, argument.length);
    buffer_add(command, "\r\n");
}

void link_add_joined(Buffer *command, const char *start, const char *end)
{
    add_length(command, strlen(start) + strlen(end));
    buffer_add(command, start);
    buffer_add(command, end);
    buffer_add(command, "\r\n");
}

void link_add_number(Buffer *command, int64_t number)
{
    char storage[24];
    Buffer digits = {.bytes = storage, .capacity = sizeof storage};
    buffer_add_number(&digits, number);
    link_add_argument(command, (Span){digits.bytes, digits.length});
}

void link_send(Link *link, const Buffer *command, ReplyHandler *handler)
{
    if (link->has_failed)
        return;
    Awaited *awaited = memory_zeroed(sizeof *awaited);
    *awaited = (Awaited){link, handler};
    if (redisAsyncFormattedCommand(link->context, on_reply, awaited, command->bytes,
                                   command->length) != REDIS_OK) {
        free(awaited);
        link_fail(link, "the connection is closing");
    } else if (link->awaited_count++ == 0) {
        link->heard_ms = uv_now(link->loop);
    }
}

/* `second` may be NULL. An error fails the link. */
static void send_setup(Link *link, const char *name, const char *first, const char *second)
{
    Buffer command = {0};
    link_add_count(&command, second ? 3 : 2);
    link_add_argument(&command, span_of(name));
    link_add_argument(&command, span_of(first));
    if (second)
        link_add_argument(&command, span_of(second));
    link_send(link, &command, NULL);
    buffer_free(&command);
}

static void attach(Link *link, redisAsyncContext *context)
{
    REQUIRE(uv_poll_init(link->loop, &link->poll, context->c.fd) == 0);
    link->poll.data = link;
    link->has_poll = true;
    link->context = context;
    context->ev.data = link;
    context->ev.addWrite = on_add_write;
    context->ev.delWrite = on_delete_write;
    context->ev.cleanup = on_cleanup;
}

Link *link_open(uv_loop_t *loop, const RedisConfig *config, const Located *located, void *owner)
{
    Link *link = memory_zeroed(sizeof *link);
    link->loop = loop;
    link->owner = owner;
    redisAsyncContext *context = located->is_on_socket
                                     ? redisAsyncConnectUnix(config->socket)
                                     : redisAsyncConnect(located->peer.host, located->peer.port);
    REQUIRE(context);
    if (context->err) {
        link_fail(link, context->errstr);
        redisAsyncFree(context);
        return link;
    }
    attach(link, context);

    if (config->user)
        send_setup(link, "AUTH", config->user, config->password ? config->password : "");
    else if (config->password)
        send_setup(link, "AUTH", config->password, NULL);
    char db[16];
    snprintf(db, sizeof db, "%d", (int)config->db);
    if (config->db)
        send_setup(link, "SELECT", db, NULL);
    return link;
}

const char *link_step(Link *link)
{
    /* Writing at once saves a turn of the loop, and nearly always takes all. */
    bool is_connected = !link->has_failed && (link->context->c.flags & REDIS_CONNECTED);
    if (is_connected && link->wants_write && !(link->watched_events & UV_WRITABLE))
        redisAsyncHandleWrite(link->context);
    if (link->awaited_count && uv_now(link->loop) - link->heard_ms > REDIS_DEADLINE_MS)
        link_fail(link, "no answer in 5 s");
    if (link->has_failed)
        return link->problem.text;

    int events = link->wants_write ? UV_READABLE | UV_WRITABLE : UV_READABLE;
    if (events != link->watched_events)
        uv_poll_start(&link->poll, events, on_ready);
    link->watched_events = events;
    return NULL;
}

size_t link_awaited_count(const Link *link)
{
    return link->awaited_count;
}

size_t link_unread_bytes(const Link *link)
{
    return link->context ? link->context->c.reader->len : 0;
}

void link_close(Link *link)
{
    if (!link)
        return;
    link_fail(link, "closed");
    if (link->context)
        redisAsyncFree(link->context);
    link->is_closed = true;
    free_if_done(link);
}
