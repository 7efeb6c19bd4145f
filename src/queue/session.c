#include "queue/session.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/outage.h"
#include "queue/keys.h"

#define SENTINEL_CHECK_MS 1000
#define POLL_MS 50
#define FULL_AGAIN_AFTER_MS 60000

/* BLMOVE answers with the message, however large. Past this, a new doorbell is cheaper. */
#define DOORBELL_BYTES (2 * MIB)

/* Handed to a pool thread, which touches nothing else. */
typedef struct {
    uv_work_t work;
    const RedisConfig *config;
    bool only_asks_sentinel;
    bool reviews_server;
    bool found;
    Endpoint master;
    Endpoints nodes;
    Located located;
    Scripts scripts;
    Problem problem;
} Search;

struct RedisSession {
    uv_loop_t *loop;
    const RedisConfig *config;
    void *owner;
    RedisConnection *connection; /* NULL while it is not connected. */
    RedisConnection *doorbell;
    Located located;
    Scripts scripts;
    Buffer command;
    uint64_t rings_at_ms;  /* UINT64_MAX until there is a reason to look. */
    ReplyHandler *at_ring; /* Set while a call waits behind the doorbell. */
    uint64_t full_until_ms;

    Search search;
    bool is_searching;
    uint64_t search_after_ms;
    unsigned failures;
    Outage outage;
    bool is_stopping;
};

static void search_in_thread(uv_work_t *work)
{
    Search *search = (Search *)work;
    if (search->only_asks_sentinel) {
        search->found = locate_master(search->config, &search->master, &search->problem);
        return;
    }
    Located *located = &search->located;
    search->found = locate_redis_among(located, search->config, &search->nodes, &search->problem);
    if (!search->found)
        return;
    Problem cause;
    search->found = (redis_check_version(located, &cause) &&
                     scripts_load(&search->scripts, located->redis, &cause)) ||
                    problem_set(&search->problem, "%s: %s", located->address, cause.text);
    if (search->found && search->reviews_server)
        redis_review_server(located->redis, log_warning);
    redisFree(located->redis);
    located->redis = NULL;
}

static void open_doorbell(RedisSession *session)
{
    redis_connection_close(session->doorbell);
    session->doorbell =
        redis_connection_open(session->loop, session->config, &session->located, session);
    session->rings_at_ms = 0;
    session->at_ring = NULL;
}

static void connect_connections(RedisSession *session)
{
    const Search *search = &session->search;
    if (strcmp(session->located.address, search->located.address) != 0)
        log_info("redis: using %s", search->located.address);
    session->located = search->located;
    session->scripts = search->scripts;
    session->connection =
        redis_connection_open(session->loop, session->config, &session->located, session->owner);
    open_doorbell(session);
    outage_note_success(&session->outage, uv_now(session->loop));
}

static void close_connections(RedisSession *session)
{
    redis_connection_close(session->connection);
    redis_connection_close(session->doorbell);
    session->connection = session->doorbell = NULL;
    session->at_ring = NULL;
}

static void back_off(RedisSession *session, const char *cause)
{
    outage_report(&session->outage, cause);
    session->search_after_ms = uv_now(session->loop) + clock_backoff_ms(session->failures++);
}

static void free_if_stopped(RedisSession *session)
{
    if (!session->is_stopping || session->is_searching)
        return;
    buffer_free(&session->command);
    free(session);
}

static void on_searched(uv_work_t *work, int status)
{
    (void)status;
    RedisSession *session = work->data;
    const Search *search = &session->search;
    session->is_searching = false;
    if (session->is_stopping) {
        free_if_stopped(session);
    } else if (search->only_asks_sentinel) {
        /* A master that was cut off from its Sentinels goes on answering as if nothing happened. */
        if (session->connection && search->found &&
            !endpoint_equals(&search->master, &session->located.named))
            redis_connection_fail(session->connection, "Sentinel names another master");
    } else if (search->found) {
        connect_connections(session);
    } else if (!search->located.is_fatal) {
        back_off(session, search->problem.text);
    }
}

static void search_if_due(RedisSession *session)
{
    uint64_t now_ms = uv_now(session->loop);
    if (session->is_searching || now_ms < session->search_after_ms ||
        redis_session_fatal_error(session) || (session->connection && !session->config->sentinels))
        return;
    session->is_searching = true;
    session->search_after_ms = now_ms + SENTINEL_CHECK_MS;
    session->search.only_asks_sentinel = session->connection;
    session->search.reviews_server = !session->located.address[0];
    uv_queue_work(session->loop, &session->search.work, search_in_thread, on_searched);
}

bool redis_session_step(RedisSession *session)
{
    search_if_due(session);
    if (!session->connection)
        return false;
    bool is_swamped = redis_connection_unread_bytes(session->doorbell) > DOORBELL_BYTES;
    bool loses_call = is_swamped && session->at_ring;
    if (loses_call)
        log_warning("redis: a message far over 1 MiB cut a claim short, which is made again");
    if (is_swamped)
        open_doorbell(session);
    const char *cause = redis_connection_step(session->connection);
    if (!cause)
        cause = redis_connection_step(session->doorbell);
    if (!cause)
        return !loses_call;

    Problem problem;
    problem_set(&problem, "%s: %s", session->located.address, cause);
    back_off(session, problem.text);
    close_connections(session);
    return false;
}

Buffer *redis_session_prepare(RedisSession *session, Lua lua, size_t argument_count)
{
    buffer_clear(&session->command);
    scripts_start_call(&session->scripts, lua, session->config->prefix, argument_count,
                       &session->command);
    return &session->command;
}

void redis_session_call(RedisSession *session, ReplyHandler *handler)
{
    redis_connection_send(session->connection, &session->command, handler);
}

bool redis_session_accepts(RedisSession *session, const redisReply *reply)
{
    if (reply->type != REDIS_REPLY_ERROR) {
        outage_note_success(&session->outage, uv_now(session->loop));
        if (!outage_is_on(&session->outage))
            session->failures = 0;
        return true;
    }
    /* Which script met the error makes no new cause. */
    const char *place = strstr(reply->str, " script: ");
    Problem cause;
    problem_set(&cause, "%.*s", place ? (int)(place - reply->str) : (int)reply->len, reply->str);
    redis_connection_fail(session->connection, cause.text);
    outage_prolong(&session->outage, uv_now(session->loop));
    return false;
}

/* A Redis at its limit goes over and under it all the time, which is one piece of news. */
static void note_full(RedisSession *session)
{
    if (uv_now(session->loop) >= session->full_until_ms)
        log_warning("redis: at maxmemory: producers are refused until replies are read or expire");
    session->full_until_ms = uv_now(session->loop) + FULL_AGAIN_AFTER_MS;
}

/* At maxmemory Redis refuses BLMOVE, and polling stands in. Any other error shows in the claim. */
static void on_doorbell(void *owner, const redisReply *reply)
{
    RedisSession *session = owner;
    if (reply->type == REDIS_REPLY_ERROR && text_starts_with(reply->str, "OOM"))
        note_full(session);
    if (reply->type != REDIS_REPLY_NIL)
        session->rings_at_ms =
            reply->type == REDIS_REPLY_ERROR ? uv_now(session->loop) + POLL_MS : 0;
}

/* Moving the oldest request to where it already is waits for work without taking any. */
static void listen_at_door(RedisSession *session)
{
    Buffer *command = &session->command;
    buffer_clear(command);
    resp_add_count(command, 6);
    resp_add_argument(command, span_of("BLMOVE"));
    resp_add_joined(command, session->config->prefix, KEY_REQUESTS);
    resp_add_joined(command, session->config->prefix, KEY_REQUESTS);
    resp_add_argument(command, span_of("RIGHT"));
    resp_add_argument(command, span_of("RIGHT"));
    resp_add_argument(command, span_of("1"));
    redis_connection_send(session->doorbell, command, on_doorbell);
}

bool redis_session_has_rung(RedisSession *session)
{
    if (uv_now(session->loop) >= session->rings_at_ms) {
        session->rings_at_ms = UINT64_MAX;
        return true;
    }
    if (session->rings_at_ms == UINT64_MAX && !redis_connection_awaited_count(session->doorbell))
        listen_at_door(session);
    return false;
}

static void on_call_at_ring(void *owner, const redisReply *reply)
{
    RedisSession *session = owner;
    ReplyHandler *handler = session->at_ring;
    session->at_ring = NULL;
    if (session->rings_at_ms == 0)
        session->rings_at_ms = UINT64_MAX; /* The call has answered the ring. */
    handler(session->owner, reply);
}

void redis_session_call_at_ring(RedisSession *session, ReplyHandler *handler)
{
    REQUIRE(!session->at_ring);
    session->at_ring = handler;
    redis_connection_send(session->doorbell, &session->command, on_call_at_ring);
}

bool redis_session_is_listening(const RedisSession *session)
{
    return redis_connection_awaited_count(session->doorbell);
}

void redis_session_abandon_call_at_ring(RedisSession *session)
{
    if (session->at_ring)
        open_doorbell(session);
}

size_t redis_session_awaited_count(const RedisSession *session)
{
    return session->connection ? redis_connection_awaited_count(session->connection) : 0;
}

bool redis_session_is_up(const RedisSession *session)
{
    return session->connection && !outage_is_on(&session->outage);
}

const char *redis_session_fatal_error(const RedisSession *session)
{
    bool is_fatal = !session->is_searching && session->search.located.is_fatal;
    return is_fatal ? session->search.problem.text : NULL;
}

RedisSession *redis_session_start(uv_loop_t *loop, const RedisConfig *config, void *owner)
{
    RedisSession *session = memory_zeroed(sizeof *session);
    session->loop = loop;
    session->config = config;
    session->owner = owner;
    session->outage.subject = "redis";
    session->search.work.data = session;
    session->search.config = config;
    return session;
}

void redis_session_stop(RedisSession *session)
{
    close_connections(session);
    session->is_stopping = true;
    free_if_stopped(session);
}
