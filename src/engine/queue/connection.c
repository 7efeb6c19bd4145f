/* Connects hiredis to libuv. hiredis's own adapter is not used, because before 1.0.2 it drops
 * socket errors. hiredis frees a context in several ways, and the `cleanup` hook is the only one
 * that is called in all of them. */
#include "queue/connection.h"

#include <async.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "base/tls_errors.h"
#include "queue/tls.h"

struct RedisConnection {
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
    RedisConnection *connection;
    ReplyHandler *handler;
} Awaited;

void redis_connection_fail(RedisConnection *connection, const char *cause)
{
    if (!connection->has_failed)
        problem_set(&connection->problem, "%s", cause);
    connection->has_failed = true;
}

static void free_if_done(RedisConnection *connection)
{
    if (connection->is_closed && !connection->has_poll)
        free(connection);
}

static void on_poll_closed(uv_handle_t *poll)
{
    RedisConnection *connection = poll->data;
    connection->has_poll = false;
    free_if_done(connection);
}

static void on_cleanup(void *data)
{
    RedisConnection *connection = data;
    redis_connection_fail(connection, connection->context->c.err ? connection->context->c.errstr
                                                                 : "the connection was closed");
    connection->context = NULL;
    uv_close((uv_handle_t *)&connection->poll, on_poll_closed);
}

static void on_add_write(void *data)
{
    ((RedisConnection *)data)->wants_write = true;
}

static void on_delete_write(void *data)
{
    ((RedisConnection *)data)->wants_write = false;
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    RedisConnection *connection = poll->data;
    if (status < 0) {
        connection->watched_events = 0; /* libuv has stopped watching. Reading will say why. */
        events = UV_READABLE | UV_WRITABLE;
    }
    connection->heard_ms = uv_now(connection->loop);
    tls_errors_forget();
    if (events & UV_READABLE)
        redisAsyncHandleRead(connection->context);
    if (connection->context && (events & UV_WRITABLE))
        redisAsyncHandleWrite(connection->context);
}

static void on_reply(redisAsyncContext *context, void *reply, void *data)
{
    (void)context;
    Awaited awaited = *(Awaited *)data;
    RedisConnection *connection = awaited.connection;
    free(data);
    connection->awaited_count--;
    if (!reply || connection->has_failed)
        return;
    if (awaited.handler)
        awaited.handler(connection->owner, reply);
    else if (((redisReply *)reply)->type == REDIS_REPLY_ERROR)
        redis_connection_fail(connection, ((redisReply *)reply)->str);
}

void resp_add_count(Buffer *command, size_t argument_count)
{
    buffer_format(command, "*%zu\r\n", argument_count);
}

static void add_length(Buffer *command, size_t length)
{
    buffer_add_char(command, '$');
    buffer_add_number(command, (int64_t)length);
    buffer_add(command, "\r\n");
}

void resp_add_argument(Buffer *command, Span argument)
{
    add_length(command, argument.length);
    buffer_add_bytes(command, argument.bytes, argument.length);
    buffer_add(command, "\r\n");
}

void resp_add_joined(Buffer *command, const char *start, const char *end)
{
    add_length(command, strlen(start) + strlen(end));
    buffer_add(command, start);
    buffer_add(command, end);
    buffer_add(command, "\r\n");
}

void resp_add_number(Buffer *command, int64_t number)
{
    char storage[24];
    Buffer digits = {.bytes = storage, .capacity = sizeof storage};
    buffer_add_number(&digits, number);
    resp_add_argument(command, (Span){digits.bytes, digits.length});
}

void redis_connection_send(RedisConnection *connection, const Buffer *command,
                           ReplyHandler *handler)
{
    if (connection->has_failed)
        return;
    Awaited *awaited = memory_zeroed(sizeof *awaited);
    *awaited = (Awaited){connection, handler};
    if (redisAsyncFormattedCommand(connection->context, on_reply, awaited, command->bytes,
                                   command->length) != REDIS_OK) {
        free(awaited);
        redis_connection_fail(connection, "the connection is closing");
    } else if (connection->awaited_count++ == 0) {
        connection->heard_ms = uv_now(connection->loop);
    }
}

/* `second` may be NULL. An error fails the connection. */
static void send_setup(RedisConnection *connection, const char *name, const char *first,
                       const char *second)
{
    Buffer command = {0};
    resp_add_count(&command, second ? 3 : 2);
    resp_add_argument(&command, span_of(name));
    resp_add_argument(&command, span_of(first));
    if (second)
        resp_add_argument(&command, span_of(second));
    redis_connection_send(connection, &command, NULL);
    buffer_free(&command);
}

static void attach(RedisConnection *connection, redisAsyncContext *context)
{
    REQUIRE(uv_poll_init(connection->loop, &connection->poll, context->c.fd) == 0);
    connection->poll.data = connection;
    connection->has_poll = true;
    connection->context = context;
    context->ev.data = connection;
    context->ev.addWrite = on_add_write;
    context->ev.delWrite = on_delete_write;
    context->ev.cleanup = on_cleanup;
}

RedisConnection *redis_connection_open(uv_loop_t *loop, const RedisConfig *config,
                                       const Located *located, void *owner)
{
    RedisConnection *connection = memory_zeroed(sizeof *connection);
    connection->loop = loop;
    connection->owner = owner;
    redisAsyncContext *context = located->is_on_socket
                                     ? redisAsyncConnectUnix(config->socket)
                                     : redisAsyncConnect(located->peer.host, located->peer.port);
    REQUIRE(context);
    if (context->err)
        redis_connection_fail(connection, context->errstr);
    else if (config->tls.is_on && !located->is_on_socket)
        connection->has_failed =
            !redis_start_tls(&context->c, &config->tls, located->named.host, &connection->problem);
    if (connection->has_failed) {
        redisAsyncFree(context);
        return connection;
    }
    attach(connection, context);

    if (config->user)
        send_setup(connection, "AUTH", config->user, config->password ? config->password : "");
    else if (config->password)
        send_setup(connection, "AUTH", config->password, NULL);
    char db[16];
    snprintf(db, sizeof db, "%d", (int)config->db);
    if (config->db)
        send_setup(connection, "SELECT", db, NULL);
    return connection;
}

const char *redis_connection_advance(RedisConnection *connection)
{
    /* Writing at once saves a turn of the loop, and the socket nearly always takes all of it. */
    bool is_connected = !connection->has_failed && (connection->context->c.flags & REDIS_CONNECTED);
    tls_errors_forget();
    if (is_connected && connection->wants_write && !(connection->watched_events & UV_WRITABLE))
        redisAsyncHandleWrite(connection->context);
    if (connection->awaited_count &&
        uv_now(connection->loop) - connection->heard_ms > REDIS_DEADLINE_MS)
        redis_connection_fail(connection, "no answer in 5 s");
    if (connection->has_failed)
        return connection->problem.text;

    int events = connection->wants_write ? UV_READABLE | UV_WRITABLE : UV_READABLE;
    if (events != connection->watched_events)
        uv_poll_start(&connection->poll, events, on_ready);
    connection->watched_events = events;
    return NULL;
}

size_t redis_connection_awaited_count(const RedisConnection *connection)
{
    return connection->awaited_count;
}

size_t redis_connection_unread_bytes(const RedisConnection *connection)
{
    return connection->context ? connection->context->c.reader->len : 0;
}

void redis_connection_close(RedisConnection *connection)
{
    if (!connection)
        return;
    redis_connection_fail(connection, "closed");
    if (connection->context)
        redisAsyncFree(connection->context);
    connection->is_closed = true;
    free_if_done(connection);
}
