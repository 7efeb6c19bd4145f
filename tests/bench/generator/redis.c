#include "redis.h"

#include <err.h>
#include <stdlib.h>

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

void redis_flush(redisContext *redis)
{
    for (int done = 0; !done;)
        require(redis, redisBufferWrite(redis, &done));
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

void redis_append_push(redisContext *redis, const char *queue, const Request *request)
{
    if (request->field_count != 2)
        errx(EXIT_FAILURE, "a request needs two fields: its reply list and its JSON");
    const char *push[] = {"LPUSH", queue, request->fields[1]};
    require(redis, redisAppendCommandArgv(redis, 3, push, NULL));
}
