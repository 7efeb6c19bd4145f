#include "burst.h"
#include "redis.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    PIPELINE_DEPTH = 1000,
    WATCHED_REPLIES = 200,
    POLL_INTERVAL_NS = 500 * 1000,
};

static size_t pipeline_end(const Script *script, size_t first)
{
    return script->count - first < PIPELINE_DEPTH ? script->count : first + PIPELINE_DEPTH;
}

/* Every reply list has an expiry, so this counts replies without taking the daemon's word. */
static size_t count_expiring_keys(redisContext *redis)
{
    static const char label[] = "expires=";
    redisAppendCommand(redis, "INFO keyspace");
    redisReply *info = redis_await(redis);
    const char *found = strstr(info->str, label);
    size_t count = found ? strtoul(found + strlen(label), NULL, 10) : 0;
    freeReplyObject(info);
    return count;
}

static void push_all(redisContext *redis, Script *script)
{
    for (size_t first = 0; first < script->count; first += PIPELINE_DEPTH) {
        size_t end = pipeline_end(script, first);
        int64_t now_ns = monotonic_ns();
        for (size_t i = first; i < end; i++) {
            script->requests[i].sent_ns = now_ns;
            redis_append(redis, &script->requests[i]);
        }
        for (size_t i = first; i < end; i++)
            freeReplyObject(redis_await(redis));
    }
}

/* Moving a list's element onto the same list waits for it without taking it. */
static void watch_reply(redisContext *redis, Request *request)
{
    const char *list = reply_list_of(request);
    redisAppendCommand(redis, "BLMOVE %s %s RIGHT RIGHT %d", list, list, PATIENCE_S);
    redisReply *reply = redis_await(redis);
    request->answered_ns = monotonic_ns();
    if (reply->type != REDIS_REPLY_STRING)
        errx(EXIT_FAILURE, "no reply on %s for %d s", list, PATIENCE_S);
    freeReplyObject(reply);
}

static void watch_sample(redisContext *redis, Script *script)
{
    size_t stride = 1 + (script->count - 1) / WATCHED_REPLIES;
    for (size_t i = (script->count - 1) % stride; i < script->count; i += stride)
        watch_reply(redis, &script->requests[i]);
}

/* With several events, the last request need not be the last to be answered. */
static void await_expiring_keys(redisContext *redis, size_t wanted)
{
    const struct timespec interval = {.tv_nsec = POLL_INTERVAL_NS};
    int64_t deadline_ns = monotonic_ns() + PATIENCE_S * INT64_C(1000000000);
    while (count_expiring_keys(redis) < wanted) {
        if (monotonic_ns() > deadline_ns)
            errx(EXIT_FAILURE, "some replies are still missing after %d s", PATIENCE_S);
        nanosleep(&interval, NULL);
    }
}

static void collect_reply(redisContext *redis, Request *request)
{
    redisReply *popped = redis_await(redis);
    if (popped->type != REDIS_REPLY_ARRAY || popped->elements != 1)
        errx(EXIT_FAILURE, "%s does not hold exactly one reply", reply_list_of(request));
    request_set_reply(request, popped->element[0]->str);
    freeReplyObject(popped);
}

static void collect_all(redisContext *redis, Script *script)
{
    for (size_t first = 0; first < script->count; first += PIPELINE_DEPTH) {
        size_t end = pipeline_end(script, first);
        for (size_t i = first; i < end; i++)
            redisAppendCommand(redis, "RPOP %s 2", reply_list_of(&script->requests[i]));
        for (size_t i = first; i < end; i++)
            collect_reply(redis, &script->requests[i]);
    }
}

void burst_run(const Target *target, Script *script, Meter *meter)
{
    redisContext *redis = redis_connect(target->socket);
    size_t keys_before = count_expiring_keys(redis);
    for (size_t i = 0; i < script->count; i++)
        redis_prepare_push(&script->requests[i], target->queue);

    meter_start(meter);
    push_all(redis, script);
    watch_sample(redis, script);
    await_expiring_keys(redis, keys_before + script->count);
    script->requests[script->count - 1].answered_ns = monotonic_ns();
    meter_stop(meter);

    collect_all(redis, script);
    redisFree(redis);
}
