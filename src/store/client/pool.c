/* Connections open one at a time, in a pool thread, because Connector/C blocks on name look-ups and
 * TLS handshakes even in its non-blocking calls. The first picks the host, and the rest follow it.
 *
 * When the server fails a task, every connection is replaced: the others are likely as dead, on a
 * host that was demoted, or holding the grants of the time they were opened. Idle ones go at once
 * and busy ones after their task. */
#include "store/client/pool.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/outage.h"
#include "store/client/connection.h"
#include "store/client/review.h"
#include "store/client/session.h"
#include "store/schema.h"
#include "store/sql/text.h"

#define PING_AFTER_MS 1000
#define DEADLINE_MS 5000
#define MOST_DEADLINE_DOUBLINGS 6

_Static_assert(2 * PING_AFTER_MS < SESSION_IDLE_LIMIT_SECONDS * 1000, "pings must keep sessions");

typedef struct {
    ConnectionPool *pool;
    Connection *connection; /* NULL while the slot is empty. */
    bool is_stale;
    uint64_t idle_since_ms;
    Task *task; /* NULL while it is idle. */
    Statements statements;
    bool is_rolling_back;
    Failure failure;
    Task ping;
    bool has_pinged;
    bool is_read_only;
} Slot;

/* Handed to the pool thread, which touches nothing else. */
typedef struct {
    uv_work_t work;
    const DatabaseConfig *config;
    int host;
    bool reviews_server;
    Session session;
    Problem problem;
} Opening;

struct ConnectionPool {
    uv_loop_t *loop;
    const DatabaseConfig *config;
    Slot slots[MAX_CONNECTIONS];
    int host; /* ANY_HOST while no connection is to be trusted. */
    char address[sizeof((Session){0}).address];

    Opening opening;
    bool is_opening;
    unsigned failed_openings;
    uint64_t open_after_ms;
    bool has_ever_opened;
    bool warned_of_shortfall;

    Outage outage;
    unsigned missed_deadlines;
    uint64_t deadline_missed_ms;
    bool is_stopping;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): `slot` is being declared. */
#define EACH_SLOT(slot, pool)                                                                    \
    for (Slot *slot = (Slot *)(pool)->slots; slot < (pool)->slots + (pool)->config->connections; \
         slot++)
/* NOLINTEND(bugprone-macro-parentheses) */

static void free_if_stopped(ConnectionPool *pool)
{
    if (!pool->is_stopping || pool->is_opening || pool_open_count(pool))
        return;
    EACH_SLOT (slot, pool)
        statements_free(&slot->statements);
    free(pool);
}

static void close_slot(Slot *slot)
{
    connection_close(slot->connection);
    slot->connection = NULL;
}

static void retire_all(ConnectionPool *pool)
{
    pool->host = ANY_HOST;
    EACH_SLOT (slot, pool) {
        slot->is_stale = true;
        if (slot->connection && !slot->task)
            close_slot(slot);
    }
}

static bool blames_server(const Failure *failure)
{
    return failure->kind == FAILURE_LOST || failure->kind == FAILURE_REFUSED;
}

static void note_server_failure(Slot *slot, const Failure *failure)
{
    ConnectionPool *pool = slot->pool;
    if (slot->is_stale)
        return;
    Problem cause;
    problem_set(&cause, "%s: %s", pool->address, failure->problem.text);
    outage_report(&pool->outage, cause.text);
    if (failure->kind == FAILURE_REFUSED)
        outage_prolong(&pool->outage, uv_now(pool->loop));
    if (connection_timed_out(slot->connection)) {
        pool->missed_deadlines++;
        pool->deadline_missed_ms = uv_now(pool->loop);
    }
    retire_all(pool);
}

/* A statement that is merely slow would never finish under a fixed deadline. So the deadline
 * doubles when it is missed, and is back to normal once that has stopped for a while. */
static uint64_t deadline_ms(ConnectionPool *pool)
{
    uint64_t doubled_ms = (uint64_t)DEADLINE_MS
                          << MIN_OF(pool->missed_deadlines, MOST_DEADLINE_DOUBLINGS);
    if (uv_now(pool->loop) - pool->deadline_missed_ms > 2 * doubled_ms)
        pool->missed_deadlines = 0;
    return pool->missed_deadlines ? doubled_ms : DEADLINE_MS;
}

static void end_task(Slot *slot, const Failure *failure)
{
    ConnectionPool *pool = slot->pool;
    Task *task = slot->task;
    slot->task = NULL;
    slot->idle_since_ms = uv_now(pool->loop);
    statements_clear(&slot->statements);
    if (slot->is_stale)
        close_slot(slot);
    else
        outage_note_success(&pool->outage, uv_now(pool->loop));
    if (task->done)
        task->done(task, failure);
    free_if_stopped(pool);
}

static void run_next_statements(Slot *slot)
{
    statements_clear(&slot->statements);
    if (slot->is_rolling_back)
        statements_add(&slot->statements, "ROLLBACK");
    else
        slot->task->next(slot->task, &slot->statements);

    if (!slot->statements.count) {
        end_task(slot, NULL);
        return;
    }
    connection_run(slot->connection, &slot->statements,
                   slot->task == &slot->ping ? DEADLINE_MS : deadline_ms(slot->pool));
    if (slot->task->meanwhile && !slot->is_rolling_back)
        slot->task->meanwhile(slot->task);
}

/* A failed statement leaves its transaction open, and the next BEGIN would commit it. So a failure
 * is always followed by ROLLBACK, or by the end of the connection. */
static void on_statements_done(void *owner, const Failure *failure)
{
    Slot *slot = owner;
    Failure read_only = {FAILURE_LOST, {READ_ONLY_TEXT}};
    if (slot->is_read_only)
        failure = &read_only;
    bool is_unusable = failure && (blames_server(failure) || slot->is_rolling_back);
    if (is_unusable)
        note_server_failure(slot, failure);

    if (!slot->task)
        return;
    if (slot->is_rolling_back) {
        end_task(slot, &slot->failure);
    } else if (is_unusable) {
        end_task(slot, failure);
    } else {
        if (failure)
            slot->failure = *failure;
        slot->is_rolling_back = failure != NULL;
        run_next_statements(slot);
    }
}

static void start_task(Slot *slot, Task *task)
{
    slot->task = task;
    slot->is_rolling_back = false;
    run_next_statements(slot);
    REQUIRE(slot->task);
}

static bool is_idle(const Slot *slot)
{
    return slot->connection && !slot->task;
}

void pool_run(ConnectionPool *pool, Task *task)
{
    EACH_SLOT (slot, pool) {
        if (is_idle(slot)) {
            start_task(slot, task);
            return;
        }
    }
    REQUIRE(!"no connection is idle");
}

static void on_ping_row(void *context, char **row)
{
    ((Slot *)context)->is_read_only = sql_number(row[0]) == 1;
}

static void next_of_ping(Task *task, Statements *statements)
{
    Slot *slot = task->owner;
    slot->has_pinged = !slot->has_pinged;
    if (!slot->has_pinged)
        return;
    buffer_add(&statements->sql, SQL_IS_READ_ONLY);
    statements_end(statements, on_ping_row, slot);
}

static void open_in_thread(uv_work_t *work)
{
    Opening *opening = (Opening *)work;
    Session *session = &opening->session;
    if (!session_open(session, opening->config, SESSION_DAEMON, opening->host, &opening->problem) ||
        opening->host != ANY_HOST)
        return;
    SchemaState schema = schema_check(session->mysql, &opening->problem);
    if (schema != SCHEMA_CURRENT) {
        session->is_fatal = schema == SCHEMA_WRONG;
        mysql_close(session->mysql);
        session->mysql = NULL;
    } else if (opening->reviews_server) {
        review_server(session->mysql, log_warning);
    }
}

static Slot *empty_slot(ConnectionPool *pool)
{
    EACH_SLOT (slot, pool)
        if (!slot->connection)
            return slot;
    return NULL;
}

static void fill_slot(ConnectionPool *pool, const Session *session)
{
    Slot *slot = empty_slot(pool);
    statements_free(&slot->statements);
    *slot =
        (Slot){.pool = pool,
               .statements.one_per_packet = session->is_galera,
               .statements.takes_arrays = !session->is_galera && arrays_are_offered(session->mysql),
               .idle_since_ms = uv_now(pool->loop),
               .ping = {.next = next_of_ping, .owner = slot}};
    slot->connection = connection_adopt(pool->loop, session->mysql, on_statements_done, slot);
    if (!slot->connection)
        return;
    if (strcmp(pool->address, session->address) != 0)
        log_info("database: using %s", session->address);
    memcpy(pool->address, session->address, sizeof pool->address);
    pool->host = session->host;
    pool->has_ever_opened = true;
    pool->failed_openings = 0;
    outage_note_success(&pool->outage, uv_now(pool->loop));
}

static void note_failed_opening(ConnectionPool *pool, const Opening *opening)
{
    pool->open_after_ms = uv_now(pool->loop) + clock_backoff_ms(++pool->failed_openings);
    if (opening->host == ANY_HOST) {
        outage_report(&pool->outage, opening->problem.text);
    } else if (!pool->warned_of_shortfall) {
        pool->warned_of_shortfall = true;
        log_warning("database: cannot open every connection: %s", opening->problem.text);
    }
}

static void on_opened(uv_work_t *work, int status)
{
    (void)status;
    ConnectionPool *pool = work->data;
    const Opening *opening = &pool->opening;
    pool->is_opening = false;
    if (pool->is_stopping || opening->host != pool->host)
        mysql_close(opening->session.mysql);
    else if (opening->session.mysql)
        fill_slot(pool, &opening->session);
    else if (!opening->session.is_fatal)
        note_failed_opening(pool, opening);
    free_if_stopped(pool);
}

static void open_next(ConnectionPool *pool)
{
    if (pool->is_opening || pool_fatal_error(pool) || !empty_slot(pool) ||
        uv_now(pool->loop) < pool->open_after_ms)
        return;
    pool->is_opening = true;
    pool->opening = (Opening){.work.data = pool,
                              .config = pool->config,
                              .host = pool->host,
                              .reviews_server = !pool->has_ever_opened};
    uv_queue_work(pool->loop, &pool->opening.work, open_in_thread, on_opened);
}

void pool_step(ConnectionPool *pool)
{
    EACH_SLOT (slot, pool)
        if (is_idle(slot) && uv_now(pool->loop) - slot->idle_since_ms >= PING_AFTER_MS)
            start_task(slot, &slot->ping);
    open_next(pool);
}

ConnectionPool *pool_start(uv_loop_t *loop, const DatabaseConfig *config)
{
    ConnectionPool *pool = memory_zeroed(sizeof *pool);
    pool->loop = loop;
    pool->config = config;
    pool->host = ANY_HOST;
    pool->outage.subject = "database";
    return pool;
}

void pool_stop(ConnectionPool *pool)
{
    pool->is_stopping = true;
    retire_all(pool);
    free_if_stopped(pool);
}

const char *pool_fatal_error(const ConnectionPool *pool)
{
    bool is_fatal = !pool->is_opening && pool->opening.session.is_fatal;
    return is_fatal ? pool->opening.problem.text : NULL;
}

int pool_open_count(const ConnectionPool *pool)
{
    int count = 0;
    EACH_SLOT (slot, pool)
        count += slot->connection != NULL;
    return count;
}

int pool_idle_count(const ConnectionPool *pool)
{
    int count = 0;
    EACH_SLOT (slot, pool)
        count += is_idle(slot);
    return count;
}

bool pool_is_up(const ConnectionPool *pool)
{
    return pool->host != ANY_HOST && !outage_is_on(&pool->outage);
}
