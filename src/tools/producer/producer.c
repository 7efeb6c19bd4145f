#include "producer/producer.h"

#include <cJSON.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>

#include "base/clock.h"
#include "base/memory.h"
#include "protocol/member.h"
#include "queue/keys.h"

/* Short enough for the connection's timeout to tell a dead Redis from an empty list. */
#define LONGEST_BLOCK_MS (REDIS_DEADLINE_MS / 2)

const char *producer_new_id(Arena *arena)
{
    uint64_t bits[2];
    REQUIRE(getrandom(bits, sizeof bits, 0) == sizeof bits);
    return arena_format(arena, "%016" PRIx64 "%016" PRIx64, bits[0], bits[1]);
}

const char *producer_reply_key(const Producer *producer, Arena *arena, const char *name)
{
    return arena_format(arena, "%s" KEY_REPLY "%s", producer->config->prefix, name);
}

bool producer_connect(Producer *producer, Problem *problem)
{
    Problem cause;
    return producer->located.redis || locate_redis(&producer->located, producer->config, &cause) ||
           problem_set(problem, "redis: %s", cause.text);
}

void producer_close(Producer *producer)
{
    redisFree(producer->located.redis);
    producer->located.redis = NULL;
}

redisReply *producer_call(Producer *producer, const Span *words, size_t count, Problem *problem)
{
    producer->may_have_run = false;
    if (!producer_connect(producer, problem))
        return NULL;
    const char **texts = memory_zeroed(count * sizeof *texts);
    size_t *lengths = memory_zeroed(count * sizeof *lengths);
    for (size_t i = 0; i < count; i++) {
        texts[i] = words[i].bytes;
        lengths[i] = words[i].length;
    }
    redisContext *redis = producer->located.redis;
    redisReply *reply = redisCommandArgv(redis, (int)count, texts, lengths);
    free(texts);
    free(lengths);
    if (reply && reply->type != REDIS_REPLY_ERROR)
        return reply;

    producer->may_have_run = !reply;
    problem_set(problem, "redis: %s: %s", producer->located.address,
                reply ? reply->str : redis->errstr);
    freeReplyObject(reply);
    producer_close(producer);
    return NULL;
}

redisReply *producer_call_on(Producer *producer, const char *command, const char *suffix,
                             const Span *arguments, size_t count, Problem *problem)
{
    Arena arena = {0};
    Span *words = ARENA_ARRAY(&arena, Span, 2 + count);
    words[0] = span_of(command);
    words[1] = span_of(arena_format(&arena, "%s%s", producer->config->prefix, suffix));
    for (size_t i = 0; i < count; i++)
        words[2 + i] = arguments[i];
    redisReply *reply = producer_call(producer, words, 2 + count, problem);
    arena_free(&arena);
    return reply;
}

bool producer_push(Producer *producer, const Span *messages, size_t count, Problem *problem)
{
    return redis_succeeded(
        producer_call_on(producer, "LPUSH", KEY_REQUESTS, messages, count, problem));
}

bool producer_pop(Producer *producer, const char *key, int64_t wait_ms, Buffer *reply,
                  Problem *problem)
{
    buffer_clear(reply);
    for (; wait_ms > 0 && !reply->length; wait_ms -= LONGEST_BLOCK_MS) {
        char seconds[32];
        /* Redis may round a millisecond down to zero, which means for ever. */
        int64_t block_ms = MAX_OF(10, MIN_OF(wait_ms, LONGEST_BLOCK_MS));
        snprintf(seconds, sizeof seconds, "%.3f", (double)block_ms / SECOND_MS);
        const Span words[] = {span_of("BRPOP"), span_of(key), span_of(seconds)};
        redisReply *popped = producer_call(producer, words, COUNT_OF(words), problem);
        if (!popped)
            return false;
        if (popped->type == REDIS_REPLY_ARRAY && popped->elements == 2)
            buffer_add_bytes(reply, popped->element[1]->str, popped->element[1]->len);
        freeReplyObject(popped);
    }
    return true;
}

/* Gives a command's answer as text, which is empty for nil. `argument` may be NULL. */
static bool read_text(Producer *producer, const char *command, const char *suffix,
                      const char *argument, Buffer *text, Problem *problem)
{
    Span word = span_of(argument ? argument : "");
    redisReply *reply =
        producer_call_on(producer, command, suffix, &word, argument != NULL, problem);
    if (!reply)
        return false;
    buffer_clear(text);
    if (reply->type == REDIS_REPLY_INTEGER)
        buffer_add_number(text, reply->integer);
    else if (reply->type == REDIS_REPLY_STRING)
        buffer_add_bytes(text, reply->str, reply->len);
    freeReplyObject(reply);
    return true;
}

static bool read_number(Producer *producer, const char *command, const char *suffix,
                        const char *argument, int64_t *number, Problem *problem)
{
    Buffer text = {0};
    bool ok = read_text(producer, command, suffix, argument, &text, problem);
    *number = strtoll(buffer_text(&text), NULL, 10);
    buffer_free(&text);
    return ok;
}

static bool read_state(Producer *producer, const char *field, char *value, size_t size,
                       Problem *problem)
{
    Buffer text = {0};
    bool ok = read_text(producer, "HGET", KEY_STATE, field, &text, problem);
    snprintf(value, size, "%s", buffer_text(&text));
    buffer_free(&text);
    return ok;
}

static bool read_holder(Producer *producer, QueueOverview *overview, Problem *problem)
{
    Buffer text = {0};
    bool ok = read_text(producer, "GET", KEY_LEASE, NULL, &text, problem);
    const char *lease = buffer_text(&text);
    snprintf(overview->daemon, sizeof overview->daemon, "%.*s", (int)strcspn(lease, " "), lease);
    buffer_free(&text);
    return ok;
}

static bool read_last_rejection(Producer *producer, QueueOverview *overview, Problem *problem)
{
    Buffer text = {0};
    bool ok = read_text(producer, "LINDEX", KEY_REJECTED, "0", &text, problem);
    cJSON *entry = cJSON_Parse(buffer_text(&text));
    snprintf(overview->last_rejection, sizeof overview->last_rejection, "%s",
             member_text(entry, "reason"));
    cJSON_Delete(entry);
    buffer_free(&text);
    return ok;
}

bool producer_inspect(Producer *producer, QueueOverview *overview, Problem *problem)
{
    return read_holder(producer, overview, problem) &&
           read_state(producer, "halt", overview->halt, sizeof overview->halt, problem) &&
           read_state(producer, "id", overview->id, sizeof overview->id, problem) &&
           read_state(producer, "mark", overview->mark, sizeof overview->mark, problem) &&
           read_number(producer, "LLEN", KEY_REQUESTS, NULL, &overview->backlog, problem) &&
           read_number(producer, "HGET", KEY_IN_FLIGHT, "count", &overview->in_flight, problem) &&
           read_number(producer, "HGET", KEY_STATE, "answered", &overview->answered, problem) &&
           read_number(producer, "LLEN", KEY_REJECTED, NULL, &overview->rejected, problem) &&
           read_last_rejection(producer, overview, problem);
}

void producer_explain_silence(Producer *producer, Problem *cause)
{
    QueueOverview overview;
    Problem failure;
    if (!producer_inspect(producer, &overview, &failure))
        problem_set(cause, "cannot tell whether a daemon runs (%s)", failure.text);
    else if (*overview.halt)
        problem_set(cause, "the daemon has halted: %s", overview.halt);
    else if (!*overview.daemon)
        problem_set(cause, "no daemon holds the lease of the queue \"%s\"",
                    producer->config->prefix);
    else
        problem_set(cause,
                    "the daemon %s has %" PRId64 " unanswered: it is behind, the event is locked, "
                    "or it cannot use the database",
                    overview.daemon, overview.backlog + overview.in_flight);
}
