#include "queue/queue.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>
#include <utlist.h>

#include "base/log.h"
#include "base/outage.h"
#include "protocol/render.h"
#include "queue/keys.h"
#include "queue/session.h"

#define LEASE_MS 5000
#define RENEW_MS 1000
#define STANDBY_POLL_MS 100
#define REPLY_SECONDS 3600
#define KEPT_REJECTIONS 1000
#define KEPT_NOTICES_MS (7 * DAY_MS)

/* Redis does nothing else while a script runs, so each stays near a millisecond or two. Lua's
 * unpack() also fails at about 8,000 values. */
#define CLAIM_COUNT ((size_t)1000)
#define CLAIM_BYTES MIB
#define ANSWER_COUNT 100
#define ANSWER_BYTES (256 * KIB)

/* One call of answer.lua. */
typedef struct Sending {
    struct Sending *next;
    size_t count;
    size_t bytes;
} Sending;

struct Queue {
    uv_loop_t *loop;
    RedisSession *session;
    MessageHandler *on_message;
    void *owner;
    char reply_prefix[MAX_PREFIX_BYTES + sizeof KEY_REPLY];
    char nonce[17];
    char daemon[128]; /* What all this daemon's tokens start with. */
    char token[160];
    QueueState state;
    bool is_connected;

    uint64_t tries; /* Numbers the tokens, and so the terms. */
    uint64_t lease_call_ms;

    uint64_t next_number;
    bool awaits_claim;
    bool may_have_work;

    Buffer answers;
    size_t answer_count;
    Sending *sendings; /* Oldest first. */
    Outage misfit_key; /* The rejected list or the stream is of the wrong type. */
};

static Buffer *prepare(Queue *queue, Lua lua, size_t argument_count)
{
    Buffer *command = redis_session_prepare(queue->session, lua, 1 + argument_count);
    resp_add_argument(command, span_of(queue->token));
    return command;
}

/* A claim of this term that is still under way takes nothing that the next term does not put back.
 */
static void forget_lease(Queue *queue)
{
    redis_session_abandon_call_at_ring(queue->session);
    queue->awaits_claim = false;
    queue->state.lease_number = 0;
    queue->state.notices = NOTICES_NONE;
    queue->state.unacknowledged_count = queue->state.unacknowledged_bytes = 0;
    queue->answer_count = 0;
    buffer_clear(&queue->answers);
    while (queue->sendings) {
        Sending *sending = queue->sendings;
        LL_DELETE(queue->sendings, sending);
        free(sending);
    }
}

/* For the reply to any script that needs the lease. No new term starts while one is awaited. */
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

static void on_acquired(void *owner, const redisReply *reply)
{
    Queue *queue = owner;
    QueueState *state = &queue->state;
    if (!redis_session_accepts(queue->session, reply))
        return;
    const char *text = reply->element[1]->str;
    state->backlog = reply->element[0]->integer;
    if (reply->elements == 2) {
        snprintf(state->holder, sizeof state->holder, "%.*s", (int)strcspn(text, " "), text);
        return;
    }
    snprintf(state->id, sizeof state->id, "%s", text);
    state->holder[0] = '\0';
    state->recovered = reply->element[2]->integer;
    state->lease_number = queue->tries;
    queue->next_number = 1;
    queue->may_have_work = true;
}

static void acquire(Queue *queue)
{
    snprintf(queue->token, sizeof queue->token, "%s%" PRIu64, queue->daemon, ++queue->tries);
    Buffer *command = prepare(queue, LUA_ACQUIRE, 3);
    resp_add_argument(command, span_of(queue->daemon));
    resp_add_number(command, LEASE_MS);
    resp_add_argument(command, span_of(queue->nonce));
    redis_session_call(queue->session, on_acquired);
    queue->lease_call_ms = uv_now(queue->loop);
}

static void on_renewed(void *owner, const redisReply *reply)
{
    Queue *queue = owner;
    if (still_holds_lease(queue, reply))
        queue->state.backlog = reply->integer;
}

static void renew(Queue *queue)
{
    Buffer *command = prepare(queue, LUA_RENEW, 2);
    resp_add_number(command, LEASE_MS);
    resp_add_number(command, KEPT_NOTICES_MS);
    redis_session_call(queue->session, on_renewed);
    queue->lease_call_ms = uv_now(queue->loop);
}

static void release(Queue *queue)
{
    prepare(queue, LUA_RELEASE, 0);
    redis_session_call(queue->session, NULL);
    forget_lease(queue);
}

static void on_claimed(void *owner, const redisReply *reply)
{
    Queue *queue = owner;
    queue->awaits_claim = false;
    if (!still_holds_lease(queue, reply))
        return;
    queue->state.backlog = reply->element[0]->integer;
    queue->may_have_work = queue->state.backlog > 0;
    for (size_t i = 1; i < reply->elements; i++)
        queue->on_message(queue->owner, queue->next_number++,
                          (Span){reply->element[i]->str, reply->element[i]->len});
}

/* Losing a claim ends the term, so one waits behind the doorbell only while that harms nobody. */
static bool may_claim_at_ring(const Queue *queue, QueueDemand demand)
{
    return demand.is_idle && redis_session_is_listening(queue->session);
}

static void claim(Queue *queue, QueueDemand demand)
{
    if (queue->awaits_claim || !demand.claim_count || !demand.claim_bytes)
        return;
    bool has_work = queue->may_have_work || redis_session_has_rung(queue->session);
    if (!has_work && !may_claim_at_ring(queue, demand))
        return;
    Buffer *command = prepare(queue, LUA_CLAIM, 4);
    resp_add_number(command, (int64_t)queue->next_number);
    resp_add_number(command, (int64_t)MIN_OF(demand.claim_count, CLAIM_COUNT));
    resp_add_number(command, (int64_t)MIN_OF(demand.claim_bytes, CLAIM_BYTES));
    resp_add_number(command, MAX_MESSAGE_BYTES + 1);
    (has_work ? redis_session_call : redis_session_call_at_ring)(queue->session, on_claimed);
    queue->awaits_claim = true;
}

static void on_answered(void *owner, const redisReply *reply)
{
    Queue *queue = owner;
    if (!still_holds_lease(queue, reply))
        return;
    Sending *sending = queue->sendings;
    LL_DELETE(queue->sendings, sending);
    queue->state.unacknowledged_count -= sending->count;
    queue->state.unacknowledged_bytes -= sending->bytes;
    free(sending);

    for (size_t i = 0; i + 1 < reply->elements; i += 2) {
        Span start = {reply->element[i + 1]->str, reply->element[i + 1]->len};
        if (start.length)
            queue_reject(queue, strtoull(reply->element[i]->str, NULL, 10),
                         "nowhere to reply: the reply key is not a list", start);
        else
            outage_report(&queue->misfit_key, "the rejected key is not a list, so messages that "
                                              "cannot be answered stay in flight");
    }
}

static void send_answers(Queue *queue)
{
    if (!queue->answer_count)
        return;
    Buffer *command = prepare(queue, LUA_ANSWER, 3 + 3 * queue->answer_count);
    resp_add_number(command, REPLY_SECONDS);
    resp_add_number(command, KEPT_REJECTIONS - 1);
    resp_add_number(command, 2 * REJECTED_MESSAGE_BYTES);
    buffer_add_bytes(command, queue->answers.bytes, queue->answers.length);
    redis_session_call(queue->session, on_answered);

    Sending *sending = memory_zeroed(sizeof *sending);
    *sending = (Sending){.count = queue->answer_count, .bytes = queue->answers.length};
    LL_APPEND(queue->sendings, sending);
    queue->answer_count = 0;
    buffer_clear(&queue->answers);
}

static void add_answer(Queue *queue, uint64_t number, const char *list_start, const char *list_end,
                       Span json)
{
    REQUIRE(queue->state.lease_number);
    size_t length_before = queue->answers.length;
    resp_add_number(&queue->answers, (int64_t)number);
    resp_add_joined(&queue->answers, list_start, list_end);
    resp_add_argument(&queue->answers, json);
    queue->state.unacknowledged_count++;
    queue->state.unacknowledged_bytes += queue->answers.length - length_before;
    if (++queue->answer_count == ANSWER_COUNT || queue->answers.length > ANSWER_BYTES)
        send_answers(queue);
}

void queue_reply(Queue *queue, uint64_t number, const char *id, const char *reply_to, Span json)
{
    add_answer(queue, number, reply_to ? "" : queue->reply_prefix, reply_to ? reply_to : id, json);
}

void queue_reject(Queue *queue, uint64_t number, const char *reason, Span message)
{
    Buffer json = {0};
    render_rejection(&json, reason, message, clock_now_ms());
    add_answer(queue, number, "", "", (Span){json.bytes, json.length});
    buffer_free(&json);
    queue->state.rejected_count++;
}

static void on_notified(void *owner, const redisReply *reply)
{
    Queue *queue = owner;
    if (!still_holds_lease(queue, reply))
        return;
    queue->state.notices = reply->str ? NOTICES_FAILED : NOTICES_DELIVERED;
    if (!reply->str)
        return;
    Problem cause;
    problem_set(&cause, "notices wait in the database: %s", reply->str);
    outage_report(&queue->misfit_key, cause.text);
}

void queue_notify(Queue *queue, List notices)
{
    REQUIRE(queue->state.lease_number && queue->state.notices != NOTICES_SENDING);
    Buffer *command = prepare(queue, LUA_NOTIFY, notices.count);
    EACH (const char, notice, notices)
        resp_add_argument(command, span_of(notice));
    redis_session_call(queue->session, on_notified);
    queue->state.notices = NOTICES_SENDING;
}

static void do_what_is_due(Queue *queue, QueueDemand demand)
{
    uint64_t since_lease_call_ms = uv_now(queue->loop) - queue->lease_call_ms;
    if (!queue->state.lease_number) {
        if (demand.lease && since_lease_call_ms >= STANDBY_POLL_MS && queue_is_at_rest(queue))
            acquire(queue);
        return;
    }
    send_answers(queue);
    if (!demand.lease) {
        release(queue);
        return;
    }
    if (since_lease_call_ms >= RENEW_MS)
        renew(queue);
    claim(queue, demand);
}

void queue_step(Queue *queue, QueueDemand demand)
{
    if (queue->is_connected)
        do_what_is_due(queue, demand);
    queue->is_connected = redis_session_step(queue->session);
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
    queue->misfit_key.subject = "redis";
    queue->session = redis_session_start(loop, config, queue);
    snprintf(queue->reply_prefix, sizeof queue->reply_prefix, "%s" KEY_REPLY, config->prefix);
    name_daemon(queue);
    return queue;
}

void queue_stop(Queue *queue)
{
    forget_lease(queue);
    redis_session_stop(queue->session);
    buffer_free(&queue->answers);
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
