#include "queue/queue.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "protocol/scan.h"
#include "queue/answers.h"
#include "queue/keys.h"
#include "queue/push_times.h"
#include "rules/limits.h"

#define LEASE_MS 5000
#define RENEW_MS 1000
#define STANDBY_POLL_MS 100
#define KEPT_NOTICES_MS (7 * DAY_MS)

/* Redis does nothing else while a script runs, so each claim stays near a millisecond or two. */
#define CLAIM_MESSAGES 1000
#define CLAIM_BYTES MIB

/* After CRASHES_TO_SUSPECT crashes, the messages that were in flight are claimed one at a time. The
 * count then starts again for each message. After CRASHES_TO_ANSWER_ERROR, the message is answered
 * `error` without being decided. If daemons still crash, parsing it is the cause, so after
 * CRASHES_TO_REJECT it is rejected unparsed. */
#define CRASHES_TO_SUSPECT 3
#define CRASHES_TO_ANSWER_ERROR 2
#define CRASHES_TO_REJECT 4

static const struct {
    const char *key;
    const char *contents;
} STREAMS[STREAM_COUNT] = {
    [STREAM_NOTICES] = {KEY_NOTICES, "notices"},
    [STREAM_CHANGES] = {KEY_CHANGES, "changes"},
};

typedef enum {
    CLAIM_NONE,
    CLAIM_SENT,
    CLAIM_AWAITS_WAKEUP,
} ClaimState;

struct Queue {
    uv_loop_t *loop;
    RedisSession *session;
    MessageHandler *on_message;
    void *owner;
    char reply_prefix[MAX_PREFIX_BYTES + sizeof KEY_REPLY];
    char nonce[17];
    char daemon[128]; /* What all this daemon's tokens start with. */
    QueueState state;
    bool is_connected;

    uint64_t tries; /* Numbers the tokens, and so the leases. */
    uint64_t lease_call_ms;
    int64_t crashes;  /* Of daemons, since the oldest message was first claimed. */
    bool renews_soon; /* Redis's record of the crashes is out of date. */

    uint64_t next_number;
    ClaimState claim;
    bool may_have_work;

    PushTimes push_times;
    int64_t clock_offset_us; /* From uv_hrtime() to the database's clock. It is never too large. */
    uint64_t lease_began_ns;
    uint64_t claim_sent_ns;
    uint64_t renewal_sent_ns; /* Of the oldest that is on its way. */
    int awaited_renewals;

    Answers answers;
    Outage streams[STREAM_COUNT];
};

static Buffer *prepare(Queue *queue, Lua lua, size_t argument_count)
{
    return redis_session_prepare(queue->session, lua, (List){0}, argument_count);
}

/* Redis may still run a claim that was on its way. Those messages are not lost: whoever takes the
 * lease next puts them back. */
static void forget_lease(Queue *queue)
{
    redis_session_abandon_call_on_wakeup(queue->session);
    answers_forget(&queue->answers);
    queue->claim = CLAIM_NONE;
    queue->state.lease_number = 0;
    queue->state.has_claimed = false;
    memset(queue->state.appends, 0, sizeof queue->state.appends);
}

static void fail(Queue *queue, const char *cause)
{
    redis_session_fail(queue->session, cause);
    forget_lease(queue);
}

/* Checks the reply of a script that needs the lease, which is nil if the lease was lost. The reply
 * cannot be about an earlier lease, because none is taken while a reply is awaited. */
static bool still_holds_lease(Queue *queue, const redisReply *reply)
{
    if (!redis_session_accepts(queue->session, reply)) {
        forget_lease(queue);
    } else if (reply->type == REDIS_REPLY_NIL && queue->state.lease_number) {
        log_warning("redis: the lease was lost");
        forget_lease(queue);
    }
    return queue->state.lease_number;
}

/* The request list had that length at `at_ns` or later. */
static void note_length(Queue *queue, int64_t length, uint64_t at_ns)
{
    push_times_note(&queue->push_times, length,
                    ((int64_t)(at_ns / 1000) + queue->clock_offset_us) / 1000);
}

/* Two kinds of wait prove nothing. One that began before the lease may have ended because old
 * messages were put back. One that ends while a claim is under way may have found the list empty
 * because that claim had taken older messages. */
static void on_empty_list(void *owner, uint64_t began_ns, uint64_t until_ns)
{
    Queue *queue = owner;
    if (queue->state.has_claimed && began_ns > queue->lease_began_ns && queue->claim != CLAIM_SENT)
        note_length(queue, 0, until_ns);
}

static void start_lease(Queue *queue, redisReply *const *counts)
{
    QueueState *state = &queue->state;
    state->recovered = counts[0]->integer;
    state->suspects = counts[1]->integer;
    state->lease_number = queue->tries;
    queue->crashes = counts[2]->integer;
    queue->next_number = 0;
    queue->may_have_work = true;
    queue->push_times = (PushTimes){0};
    queue->lease_began_ns = uv_hrtime();
    queue->awaited_renewals = 0;
    if (state->suspects)
        log_warning("daemons keep crashing on the same messages, so the next %" PRId64
                    " go one at a time",
                    state->suspects);
}

static void on_acquired(void *owner, const redisReply *reply)
{
    Queue *queue = owner;
    QueueState *state = &queue->state;
    redisReply *const *values = reply->element;
    if (!redis_session_accepts(queue->session, reply))
        return;
    if ((reply->elements != 4 && reply->elements != 7) || !values[1]->str || !values[2]->str ||
        !values[3]->str) {
        fail(queue, ODD_REPLY_TEXT);
        return;
    }
    const char *holder = values[3]->str;
    state->backlog = values[0]->integer;
    snprintf(state->id, sizeof state->id, "%s", values[1]->str);
    snprintf(state->mark, sizeof state->mark, "%s", values[2]->str);
    snprintf(state->holder, sizeof state->holder, "%.*s", (int)strcspn(holder, " "), holder);
    if (reply->elements == 7)
        start_lease(queue, values + 4);
}

static void acquire(Queue *queue, const char *halt)
{
    char token[TOKEN_BYTES];
    snprintf(token, sizeof token, "%s%" PRIu64, queue->daemon, ++queue->tries);
    redis_session_set_token(queue->session, token);
    Buffer *command = prepare(queue, LUA_ACQUIRE, 5);
    resp_add_argument(command, span_of(queue->daemon));
    resp_add_number(command, LEASE_MS);
    resp_add_argument(command, span_of(queue->nonce));
    resp_add_number(command, CRASHES_TO_SUSPECT);
    resp_add_argument(command, span_of(halt));
    redis_session_call(queue->session, on_acquired);
    queue->lease_call_ms = uv_now(queue->loop);
}

/* The length is not noted while a claim waits on the wake-up connection. That claim may have taken
 * messages that have not been counted here yet. */
static void on_renewed(void *owner, const redisReply *reply)
{
    Queue *queue = owner;
    if (!still_holds_lease(queue, reply))
        return;
    queue->awaited_renewals--;
    queue->state.backlog = reply->integer;
    if (queue->state.has_claimed && queue->claim != CLAIM_AWAITS_WAKEUP)
        note_length(queue, reply->integer, queue->renewal_sent_ns);
}

static void renew(Queue *queue)
{
    Buffer *command = prepare(queue, LUA_RENEW, 4);
    resp_add_number(command, LEASE_MS);
    resp_add_number(command, KEPT_NOTICES_MS);
    resp_add_number(command, queue->state.suspects);
    resp_add_number(command, queue->crashes);
    redis_session_call(queue->session, on_renewed);
    if (!queue->awaited_renewals++)
        queue->renewal_sent_ns = uv_hrtime();
    queue->lease_call_ms = uv_now(queue->loop);
    queue->renews_soon = false;
}

static void release(Queue *queue)
{
    prepare(queue, LUA_RELEASE, 0);
    redis_session_call(queue->session, NULL);
    forget_lease(queue);
}

static void on_mark_stored(void *owner, const redisReply *reply)
{
    still_holds_lease(owner, reply);
}

void queue_store_mark(Queue *queue, Span mark)
{
    REQUIRE(queue->state.lease_number && mark.length < QUEUE_MARK_BYTES);
    resp_add_argument(prepare(queue, LUA_MARK, 1), mark);
    redis_session_call(queue->session, on_mark_stored);
}

/* Once the oldest message has been tried without a crash, the earlier crashes no longer count. */
static void note_progress(Queue *queue, uint64_t number, int64_t suspects_left)
{
    if (!queue->state.suspects && (number > 0 || !queue->crashes))
        return;
    queue->state.suspects = MAX_OF(suspects_left, 0);
    queue->crashes = 0;
    queue->renews_soon = true;
}

void queue_end_suspicion(Queue *queue, uint64_t number)
{
    note_progress(queue, number, 0);
}

void queue_reply(Queue *queue, uint64_t number, const char *id, const char *reply_to, Span json)
{
    REQUIRE(queue->state.lease_number);
    answers_add_reply(&queue->answers, number, id, reply_to, json);
    note_progress(queue, number, queue->state.suspects - 1);
}

void queue_reject(Queue *queue, uint64_t number, const char *reason, Span message)
{
    REQUIRE(queue->state.lease_number);
    answers_add_rejection(&queue->answers, number, reason, message);
    note_progress(queue, number, queue->state.suspects - 1);
}

static void on_answered(void *owner, const redisReply *reply)
{
    Queue *queue = owner;
    if (reply->type == REDIS_REPLY_ERROR && queue->state.lease_number &&
        answers_take_error(&queue->answers, reply->str))
        return;
    if (!still_holds_lease(queue, reply))
        return;
    const char *failure = answers_take_reply(&queue->answers, reply);
    if (failure)
        fail(queue, failure);
}

static void hand_over(Queue *queue, Span text)
{
    int64_t lone_crashes = queue->state.suspects ? queue->crashes : 0;
    Message message = {queue->next_number++, text, push_times_take(&queue->push_times),
                       lone_crashes >= CRASHES_TO_ANSWER_ERROR};
    if (lone_crashes >= CRASHES_TO_REJECT)
        queue_reject(queue, message.number, "reading it crashes the daemon", text);
    else
        queue->on_message(queue->owner, message);
}

static void on_claimed(void *owner, const redisReply *reply)
{
    Queue *queue = owner;
    queue->claim = CLAIM_NONE;
    if (!still_holds_lease(queue, reply))
        return;
    if (!reply->elements) {
        fail(queue, ODD_REPLY_TEXT);
        return;
    }
    queue->state.backlog = reply->element[0]->integer;
    queue->may_have_work = queue->state.backlog > 0;
    if (reply->elements == 1 && queue->state.suspects)
        queue_end_suspicion(queue, queue->next_number); /* The other suspects have left the list. */
    for (size_t i = 1; i < reply->elements; i++)
        hand_over(queue, (Span){reply->element[i]->str, reply->element[i]->len});
    note_length(queue, queue->state.backlog, queue->claim_sent_ns);
    queue->state.has_claimed = true;
}

/* A claim can wait in Redis behind the command that blocks until there is a request. If that
 * connection is lost, the lease ends and all claimed work is done again. So only an idle daemon
 * leaves a claim there. */
static bool may_claim_on_wakeup(const Queue *queue, QueueDemand demand)
{
    return demand.is_idle && redis_session_awaits_wakeup(queue->session);
}

static void claim(Queue *queue, QueueDemand demand)
{
    /* Claim only with room for the largest batch message, so that an empty claim means an empty
     * list. */
    if (queue->claim != CLAIM_NONE || demand.claim_requests < MAX_BATCH_REQUESTS ||
        !demand.claim_bytes)
        return;
    if (queue->state.suspects && (!demand.is_idle || queue->answers.count))
        return;
    bool has_work = queue->may_have_work || redis_session_has_woken(queue->session);
    if (!has_work && !may_claim_on_wakeup(queue, demand))
        return;
    Buffer *command = prepare(queue, LUA_CLAIM, 6);
    resp_add_number(command, (int64_t)queue->next_number);
    resp_add_number(command, queue->state.suspects ? 1 : CLAIM_MESSAGES);
    resp_add_number(command, (int64_t)MIN_OF(demand.claim_bytes, CLAIM_BYTES));
    resp_add_number(command, MAX_MESSAGE_BYTES + 1);
    resp_add_number(command, (int64_t)demand.claim_requests);
    resp_add_number(command, MAX_BATCH_REQUESTS);
    (has_work ? redis_session_call : redis_session_call_on_wakeup)(queue->session, on_claimed);
    queue->claim = has_work ? CLAIM_SENT : CLAIM_AWAITS_WAKEUP;
    queue->claim_sent_ns = uv_hrtime();
}

static void end_append(Queue *queue, Stream stream, const redisReply *reply)
{
    if (!still_holds_lease(queue, reply))
        return;
    queue->state.appends[stream] = reply->str ? APPEND_FAILED : APPEND_DONE;
    if (!reply->str) {
        outage_note_success(&queue->streams[stream], uv_now(queue->loop));
        return;
    }
    Problem cause;
    problem_set(&cause, "%s wait in the database: %s", STREAMS[stream].contents, reply->str);
    outage_report(&queue->streams[stream], cause.text);
}

static void on_notices_appended(void *owner, const redisReply *reply)
{
    end_append(owner, STREAM_NOTICES, reply);
}

static void on_changes_appended(void *owner, const redisReply *reply)
{
    end_append(owner, STREAM_CHANGES, reply);
}

void queue_append(Queue *queue, Stream stream, List entries, int64_t most_entries)
{
    REQUIRE(queue->state.lease_number && queue->state.appends[stream] != APPEND_SENDING);
    Arena arena = {0};
    List keys = {0};
    list_append(&keys, &arena,
                arena_format(&arena, "%s%s", queue->answers.prefix, STREAMS[stream].key));
    Buffer *command = redis_session_prepare(queue->session, LUA_APPEND, keys, 1 + entries.count);
    arena_free(&arena);
    resp_add_number(command, most_entries);
    EACH (const char, entry, entries)
        resp_add_argument(command, span_of(entry));
    redis_session_call(queue->session,
                       stream == STREAM_NOTICES ? on_notices_appended : on_changes_appended);
    queue->state.appends[stream] = APPEND_SENDING;
}

static void do_what_is_due(Queue *queue, QueueDemand demand)
{
    uint64_t since_lease_call_ms = uv_now(queue->loop) - queue->lease_call_ms;
    if (!queue->state.lease_number) {
        if (demand.lease && since_lease_call_ms >= STANDBY_POLL_MS && queue_is_at_rest(queue))
            acquire(queue, demand.halt);
        return;
    }
    answers_send(&queue->answers);
    if (queue->renews_soon || since_lease_call_ms >= RENEW_MS)
        renew(queue);
    if (demand.lease)
        claim(queue, demand);
    else
        release(queue);
}

void queue_advance(Queue *queue, QueueDemand demand)
{
    if (queue->is_connected)
        do_what_is_due(queue, demand);
    queue->is_connected = redis_session_advance(queue->session);
    if (queue->is_connected)
        return;
    forget_lease(queue);
    queue->state.holder[0] = '\0';
}

static void name_daemon(Queue *queue)
{
    char host[65] = "";
    uint64_t nonce;
    gethostname(host, sizeof host - 1);
    REQUIRE(uv_random(NULL, NULL, &nonce, sizeof nonce, 0, NULL) == 0);
    snprintf(queue->nonce, sizeof queue->nonce, "%016" PRIx64, nonce);
    snprintf(queue->daemon, sizeof queue->daemon, "%s:%d %s ", host, (int)getpid(), queue->nonce);
}

Queue *queue_start(uv_loop_t *loop, const RedisConfig *config, MessageHandler *on_message,
                   void *owner)
{
    Queue *queue = memory_zeroed(sizeof *queue);
    queue->loop = loop;
    queue->on_message = on_message;
    queue->owner = owner;
    queue->session = redis_session_start(loop, config, on_empty_list, queue);
    queue->answers =
        (Answers){queue->session, config->prefix, on_answered, .rejected_list.subject = "redis"};
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        queue->streams[stream].subject = "redis";
    snprintf(queue->reply_prefix, sizeof queue->reply_prefix, "%s" KEY_REPLY, config->prefix);
    name_daemon(queue);
    return queue;
}

void queue_stop(Queue *queue)
{
    forget_lease(queue);
    redis_session_stop(queue->session);
    free(queue);
}

const QueueState *queue_state(const Queue *queue)
{
    return &queue->state;
}

bool queue_is_up(const Queue *queue)
{
    return redis_session_is_up(queue->session);
}

const char *queue_refusal(const Queue *queue)
{
    return redis_session_refusal(queue->session);
}

size_t queue_unacknowledged_count(const Queue *queue)
{
    return queue->answers.count;
}

size_t queue_unacknowledged_bytes(const Queue *queue)
{
    return queue->answers.bytes;
}

uint64_t queue_rejected_count(const Queue *queue)
{
    return queue->answers.rejected_count;
}

bool queue_is_at_rest(const Queue *queue)
{
    return !queue->state.lease_number && !redis_session_awaited_count(queue->session);
}

const char *queue_fatal_error(const Queue *queue)
{
    return redis_session_fatal_error(queue->session);
}

const char *queue_reply_prefix(const Queue *queue)
{
    return queue->reply_prefix;
}

void queue_set_clock(Queue *queue, int64_t now_ms, uint64_t at_ns)
{
    queue->clock_offset_us = now_ms * 1000 - (int64_t)(at_ns / 1000);
}

int64_t queue_earliest_push_ms(const Queue *queue)
{
    return queue->push_times.oldest_ms;
}
