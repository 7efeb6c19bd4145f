#include "queue/session.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/outage.h"
#include "queue/keys.h"

#define SENTINEL_CHECK_MS 1000
#define POLL_MS 50
#define KEEP_ALIVE_MS 500 /* Redis's shortest idle timeout is a second. */
#define FULL_AGAIN_AFTER_MS 60000

/* BLMOVE answers with the oldest message, however large. Past this size, opening a new wake-up
 * connection is cheaper than reading the rest. */
#define WAKEUP_BYTES (2 * MIB)

/* Each wait that times out shows that the request list is still empty, which lets holds end. */
#define WAIT_SECONDS "0.1"

/* One wait for a wake-up. */
typedef struct {
    uint64_t began_ns;
    int64_t began_in_redis_us; /* By Redis's clock, or 0 if Redis did not tell. */
    bool began_empty;
    uint64_t wakes_at_ms;
} Wait;

/* One search for the server. It runs in a background thread, which touches nothing else. */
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
    EmptyListHandler *on_empty_list;
    void *owner;
    RedisConnection *connection; /* NULL while it is not connected. */
    RedisConnection *wakeup_connection;
    Located located;
    Scripts scripts;
    char token[TOKEN_BYTES];
    Buffer command;
    uint64_t kept_alive_ms;
    bool awaits_wakeup;
    Wait wait;
    uint64_t wakes_at_ms;    /* UINT64_MAX until there is a reason to look. */
    ReplyHandler *on_wakeup; /* Set while a call waits for the wake-up. */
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
    search->found = (redis_check_server(located, &cause) &&
                     scripts_load(&search->scripts, located->redis, &cause)) ||
                    problem_set(&search->problem, "%s: %s", located->address, cause.text);
    if (search->found && search->reviews_server)
        redis_review_server(located->redis, log_warning);
    redisFree(located->redis);
    located->redis = NULL;
}

static void open_wakeup_connection(RedisSession *session)
{
    redis_connection_close(session->wakeup_connection);
    session->wakeup_connection =
        redis_connection_open(session->loop, session->config, &session->located, session);
    session->wakes_at_ms = 0;
    session->awaits_wakeup = false;
    session->on_wakeup = NULL;
}

static void open_connections(RedisSession *session)
{
    const Search *search = &session->search;
    if (strcmp(session->located.address, search->located.address) != 0)
        log_info("redis: using %s", search->located.address);
    session->located = search->located;
    session->scripts = search->scripts;
    session->connection =
        redis_connection_open(session->loop, session->config, &session->located, session->owner);
    open_wakeup_connection(session);
    outage_note_success(&session->outage, uv_now(session->loop));
}

static void close_connections(RedisSession *session)
{
    redis_connection_close(session->connection);
    redis_connection_close(session->wakeup_connection);
    session->connection = session->wakeup_connection = NULL;
    session->on_wakeup = NULL;
}

/* Whether a cause quotes one of Redis's error replies, which start with a word in capitals. */
static bool quotes_redis(const char *cause)
{
    for (const char *at = cause; (at = strstr(at, ": ")); at += 2) {
        size_t length = strspn(at + 2, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
        if (length >= 3 && at[2 + length] == ' ')
            return true;
    }
    return false;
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
        open_connections(session);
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

/* Whatever is wrong with the server also shows in the calls that matter. */
static void on_kept_alive(void *owner, const redisReply *reply)
{
    (void)owner, (void)reply;
}

/* Keeps Redis from closing an idle connection, such as a standby's wake-up connection. It uses a
 * command that the daemon's ACL allows anyway. */
static void keep_alive(RedisSession *session)
{
    if (uv_now(session->loop) - session->kept_alive_ms < KEEP_ALIVE_MS)
        return;
    session->kept_alive_ms = uv_now(session->loop);
    buffer_clear(&session->command);
    resp_add_count(&session->command, 2);
    resp_add_argument(&session->command, span_of("EXISTS"));
    resp_add_joined(&session->command, session->config->prefix, KEY_SCRATCH);
    RedisConnection *both[] = {session->connection, session->wakeup_connection};
    for (size_t i = 0; i < COUNT_OF(both); i++)
        if (!redis_connection_awaited_count(both[i]))
            redis_connection_send(both[i], &session->command, on_kept_alive);
}

bool redis_session_advance(RedisSession *session)
{
    search_if_due(session);
    if (!session->connection)
        return false;
    bool is_swamped = redis_connection_unread_bytes(session->wakeup_connection) > WAKEUP_BYTES;
    bool loses_call = is_swamped && session->on_wakeup;
    if (loses_call)
        log_warning("redis: a message far over 1 MiB cut a claim short, which is made again");
    if (is_swamped)
        open_wakeup_connection(session);
    keep_alive(session);
    const char *cause = redis_connection_advance(session->connection);
    if (!cause)
        cause = redis_connection_advance(session->wakeup_connection);
    if (!cause)
        return !loses_call;

    Problem problem;
    problem_set(&problem, "%s: %s", session->located.address, cause);
    back_off(session, problem.text);
    close_connections(session);
    return false;
}

void redis_session_set_token(RedisSession *session, const char *token)
{
    snprintf(session->token, sizeof session->token, "%s", token);
}

Buffer *redis_session_prepare(RedisSession *session, Lua lua, List other_keys,
                              size_t argument_count)
{
    buffer_clear(&session->command);
    scripts_start_call(&session->scripts, lua, session->config->prefix, other_keys,
                       1 + argument_count, &session->command);
    resp_add_argument(&session->command, span_of(session->token));
    return &session->command;
}

void redis_session_call(RedisSession *session, ReplyHandler *handler)
{
    redis_connection_send(session->connection, &session->command, handler);
    buffer_reset(&session->command);
}

void redis_session_fail(RedisSession *session, const char *cause)
{
    /* Drops the script's name, so that the same error in another script is not logged again. */
    const char *place = strstr(cause, " script: ");
    Problem problem;
    problem_set(&problem, "%.*s", (int)(place ? (size_t)(place - cause) : strlen(cause)), cause);
    redis_connection_fail(session->connection, problem.text);
    outage_prolong(&session->outage, uv_now(session->loop));
}

bool redis_session_accepts(RedisSession *session, const redisReply *reply)
{
    if (reply->type != REDIS_REPLY_ERROR) {
        outage_note_success(&session->outage, uv_now(session->loop));
        if (!outage_is_on(&session->outage))
            session->failures = 0;
        return true;
    }
    redis_session_fail(session, reply->str);
    return false;
}

/* A Redis at its memory limit goes over and under it all the time, which is logged only once. */
static void note_full(RedisSession *session)
{
    if (uv_now(session->loop) >= session->full_until_ms)
        log_warning("redis: at maxmemory: producers are refused until replies are read or expire");
    session->full_until_ms = uv_now(session->loop) + FULL_AGAIN_AFTER_MS;
}

/* A reply to TIME, or 0 for an error. */
static int64_t microseconds_of(const redisReply *time)
{
    if (time->elements != 2 || !time->element[0]->str || !time->element[1]->str)
        return 0;
    return strtoll(time->element[0]->str, NULL, 10) * 1000000 +
           strtoll(time->element[1]->str, NULL, 10);
}

static void on_wait_began(void *owner, const redisReply *reply)
{
    ((RedisSession *)owner)->wait.began_in_redis_us = microseconds_of(reply);
}

static void on_length_before_wait(void *owner, const redisReply *reply)
{
    ((RedisSession *)owner)->wait.began_empty =
        reply->type == REDIS_REPLY_INTEGER && !reply->integer;
}

/* At maxmemory Redis refuses BLMOVE, so the session polls instead. Any other error will show again
 * in the claim that follows. */
static void on_woken(void *owner, const redisReply *reply)
{
    RedisSession *session = owner;
    if (reply->type == REDIS_REPLY_ERROR && text_starts_with(reply->str, "OOM"))
        note_full(session);
    if (reply->type != REDIS_REPLY_NIL)
        session->wait.wakes_at_ms =
            reply->type == REDIS_REPLY_ERROR ? uv_now(session->loop) + POLL_MS : 0;
}

/* The time of this reply tells nothing, because the daemon or the network may have stood still.
 * Only Redis knows how long the wait lasted. */
static void on_wait_ended(void *owner, const redisReply *reply)
{
    RedisSession *session = owner;
    const Wait *wait = &session->wait;
    session->awaits_wakeup = false;
    session->wakes_at_ms = wait->wakes_at_ms;
    int64_t lasted_us = microseconds_of(reply) - wait->began_in_redis_us;
    if (wait->began_empty && wait->began_in_redis_us && lasted_us >= 0)
        session->on_empty_list(session->owner, wait->began_ns,
                               MIN_OF(wait->began_ns + (uint64_t)lasted_us * 1000, uv_hrtime()));
}

static Buffer *start_command(RedisSession *session, const char *name, size_t argument_count)
{
    buffer_clear(&session->command);
    resp_add_count(&session->command, 1 + argument_count);
    resp_add_argument(&session->command, span_of(name));
    return &session->command;
}

/* Moving the oldest request to where it already is waits for work without taking any. The four
 * commands go in one write, so Redis runs each as soon as the one before it has ended. */
static void await_wakeup(RedisSession *session)
{
    RedisConnection *connection = session->wakeup_connection;
    const char *prefix = session->config->prefix;
    session->wait = (Wait){.began_ns = uv_hrtime(), .wakes_at_ms = UINT64_MAX};
    session->awaits_wakeup = true;
    redis_connection_send(connection, start_command(session, "TIME", 0), on_wait_began);

    Buffer *command = start_command(session, "LLEN", 1);
    resp_add_joined(command, prefix, KEY_REQUESTS);
    redis_connection_send(connection, command, on_length_before_wait);

    command = start_command(session, "BLMOVE", 5);
    resp_add_joined(command, prefix, KEY_REQUESTS);
    resp_add_joined(command, prefix, KEY_REQUESTS);
    resp_add_argument(command, span_of("RIGHT"));
    resp_add_argument(command, span_of("RIGHT"));
    resp_add_argument(command, span_of(WAIT_SECONDS));
    redis_connection_send(connection, command, on_woken);

    redis_connection_send(connection, start_command(session, "TIME", 0), on_wait_ended);
}

bool redis_session_has_woken(RedisSession *session)
{
    if (uv_now(session->loop) >= session->wakes_at_ms) {
        session->wakes_at_ms = UINT64_MAX;
        return true;
    }
    if (session->wakes_at_ms == UINT64_MAX && !session->awaits_wakeup)
        await_wakeup(session);
    return false;
}

static void on_call_after_wakeup(void *owner, const redisReply *reply)
{
    RedisSession *session = owner;
    ReplyHandler *handler = session->on_wakeup;
    session->on_wakeup = NULL;
    if (session->wakes_at_ms == 0)
        session->wakes_at_ms = UINT64_MAX; /* The call has used the wake-up. */
    handler(session->owner, reply);
}

void redis_session_call_on_wakeup(RedisSession *session, ReplyHandler *handler)
{
    REQUIRE(!session->on_wakeup);
    session->on_wakeup = handler;
    redis_connection_send(session->wakeup_connection, &session->command, on_call_after_wakeup);
}

bool redis_session_awaits_wakeup(const RedisSession *session)
{
    return session->awaits_wakeup;
}

void redis_session_abandon_call_on_wakeup(RedisSession *session)
{
    if (session->on_wakeup)
        open_wakeup_connection(session);
}

size_t redis_session_awaited_count(const RedisSession *session)
{
    return session->connection ? redis_connection_awaited_count(session->connection) : 0;
}

bool redis_session_is_up(const RedisSession *session)
{
    return session->connection && !outage_is_on(&session->outage);
}

const char *redis_session_refusal(const RedisSession *session)
{
    const char *cause = outage_cause(&session->outage);
    return cause && quotes_redis(cause) ? cause : NULL;
}

const char *redis_session_fatal_error(const RedisSession *session)
{
    bool is_fatal = !session->is_searching && session->search.located.is_fatal;
    return is_fatal ? session->search.problem.text : NULL;
}

RedisSession *redis_session_start(uv_loop_t *loop, const RedisConfig *config,
                                  EmptyListHandler *on_empty_list, void *owner)
{
    RedisSession *session = memory_zeroed(sizeof *session);
    session->loop = loop;
    session->config = config;
    session->on_empty_list = on_empty_list;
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
