#include "redis.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void require(const redisContext *redis, int status)
{
    if (status != REDIS_OK)
        errx(EXIT_FAILURE, "redis: %s", redis->errstr);
}

static redisReply *unless_error(redisReply *reply)
{
    if (reply && reply->type == REDIS_REPLY_ERROR)
        errx(EXIT_FAILURE, "redis: %s", reply->str);
    return reply;
}

redisContext *redis_connect(const char *socket)
{
    redisContext *redis = allocated(redisConnectUnix(socket));
    require(redis, redis->err ? REDIS_ERR : REDIS_OK);
    return redis;
}

void redis_send(redisContext *redis, const Request *request)
{
    if (write(redis->fd, request->wire, request->wire_bytes) != (ssize_t)request->wire_bytes)
        err(EXIT_FAILURE, "redis: cannot send");
}

redisReply *redis_await(redisContext *redis)
{
    void *reply = NULL;
    require(redis, redisGetReply(redis, &reply));
    return unless_error(reply);
}

void redis_read(redisContext *redis)
{
    require(redis, redisBufferRead(redis));
}

redisReply *redis_take(redisContext *redis)
{
    void *reply = NULL;
    require(redis, redisGetReplyFromReader(redis, &reply));
    return unless_error(reply);
}

const char *reply_list_of(const Request *request)
{
    return request->fields[0];
}

void redis_prepare(Request *request, int word_count, const char **words)
{
    char *command = NULL;
    size_t bytes = (size_t)redisFormatCommandArgv(&command, word_count, words, NULL);
    allocated(command);
    request->wire = allocated(realloc(request->wire, request->wire_bytes + bytes));
    memcpy(request->wire + request->wire_bytes, command, bytes);
    request->wire_bytes += bytes;
    redisFreeCommand(command);
}

void redis_prepare_push(Request *request, const char *queue)
{
    if (request->field_count != 2)
        errx(EXIT_FAILURE, "a request needs two fields: its reply list and its JSON");
    const char *push[] = {"LPUSH", queue, request->fields[1]};
    redis_prepare(request, 3, push);
}

void redis_append(redisContext *redis, const Request *request)
{
    require(redis, redisAppendFormattedCommand(redis, request->wire, request->wire_bytes));
}
