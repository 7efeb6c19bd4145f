/* Connections open one at a time, in a pool thread, because Connector/C blocks on name look-ups and
 * TLS handshakes even in its non-blocking calls. The first picks the host, and the rest follow it.
 *
 * When the server fails a task, every connection is replaced: the others are likely as dead, on a
 * host that was demoted, or holding the grants of the time they were opened. Idle ones go at once
 * and busy ones after their task. */
#include "store/client/database.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory.h"
#include "base/outage.h"
#include "store/client/connection.h"
#include "store/client/session.h"
#include "store/schema.h"
#include "store/sql/text.h"

#define PING_AFTER_MS 1000
#define DEADLINE_MS 5000
#define MOST_DEADLINE_DOUBLINGS 6

_Static_assert(2 * PING_AFTER_MS < SESSION_IDLE_LIMIT_SECONDS * 1000, "pings must keep sessions");

typedef struct {
    Database *database;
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

struct Database {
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
#define EACH_SLOT(slot, database)                \
    for (Slot *slot = (Slot *)(database)->slots; \
         slot < (database)->slots + (database)->config->connections; slot++)
/* NOLINTEND(bugprone-macro-parentheses) */

static void free_if_stopped(Database *database)
{
    if (!database->is_stopping || database->is_opening || database_open_count(database))
        return;
    EACH_SLOT (slot, database)
        statements_free(&slot->statements);
    free(database);
}

static void close_slot(Slot *slot)
{
    connection_close(slot->connection);
    slot->connection = NULL;
}

static void retire_all(Database *database)
{
    database->host = ANY_HOST;
    EACH_SLOT (slot, database) {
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
    Database *database = slot->database;
    if (slot->is_stale)
        return;
    Problem cause;
    problem_set(&cause, "%s: %s", database->address, failure->problem.text);
    outage_report(&database->outage, cause.text);
    if (failure->kind == FAILURE_REFUSED)
        outage_prolong(&database->outage, uv_now(database->loop));
    if (connection_timed_out(slot->connection)) {
        database->missed_deadlines++;
        database->deadline_missed_ms = uv_now(database->loop);
    }
    retire_all(database);
}

/* A statement that is merely slow would never finish under a fixed deadline. So the deadline
 * doubles when it is missed, and is back to normal once that has stopped for a while. */
static uint64_t deadline_ms(Database *database)
{
    uint64_t doubled_ms = (uint64_t)DEADLINE_MS
                          << MIN_OF(database->missed_deadlines, MOST_DEADLINE_DOUBLINGS);
    if (uv_now(database->loop) - database->deadline_missed_ms > 2 * doubled_ms)
        database->missed_deadlines = 0;
    return database->missed_deadlines ? doubled_ms : DEADLINE_MS;
}

static void end_task(Slot *slot, const Failure *failure)
{
    Database *database = slot->database;
    Task *task = slot->task;
    slot->task = NULL;
    slot->idle_since_ms = uv_now(database->loop);
    statements_clear(&slot->statements);
    if (slot->is_stale)
        close_slot(slot);
    else
        outage_note_success(&database->outage, uv_now(database->loop));
    if (task->done)
        task->done(task, failure);
    free_if_stopped(database);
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
                   slot->task == &slot->ping ? DEADLINE_MS : deadline_ms(slot->database));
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

void database_run(Database *database, Task *task)
{
    EACH_SLOT (slot, database) {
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
        session->hopeless = schema == SCHEMA_WRONG;
        mysql_close(session->mysql);
        session->mysql = NULL;
    } else if (opening->reviews_server) {
        session_review_server(session->mysql, log_warning);
    }
}

static Slot *empty_slot(Database *database)
{
    EACH_SLOT (slot, database)
        if (!slot->connection)
            return slot;
    return NULL;
}

static void fill_slot(Database *database, const Session *session)
{
    Slot *slot = empty_slot(database);
    statements_free(&slot->statements);
    *slot =
        (Slot){.database = database,
               .statements.one_per_packet = session->is_galera,
               .statements.takes_arrays = !session->is_galera && arrays_are_offered(session->mysql),
               .idle_since_ms = uv_now(database->loop),
               .ping = {.next = next_of_ping, .owner = slot}};
    slot->connection = connection_adopt(database->loop, session->mysql, on_statements_done, slot);
    if (!slot->connection)
        return;
    if (strcmp(database->address, session->address) != 0)
        log_info("database: using %s", session->address);
    memcpy(database->address, session->address, sizeof database->address);
    database->host = session->host;
    database->has_ever_opened = true;
    database->failed_openings = 0;
    outage_note_success(&database->outage, uv_now(database->loop));
}

static void note_failed_opening(Database *database, const Opening *opening)
{
    database->open_after_ms =
        uv_now(database->loop) + clock_backoff_ms(++database->failed_openings);
    if (opening->host == ANY_HOST) {
        outage_report(&database->outage, opening->problem.text);
    } else if (!database->warned_of_shortfall) {
        database->warned_of_shortfall = true;
        log_warning("database: cannot open every connection: %s", opening->problem.text);
    }
}

static void on_opened(uv_work_t *work, int status)
{
    (void)status;
    Database *database = work->data;
    const Opening *opening = &database->opening;
    database->is_opening = false;
    if (database->is_stopping || opening->host != database->host)
        mysql_close(opening->session.mysql);
    else if (opening->session.mysql)
        fill_slot(database, &opening->session);
    else if (!opening->session.hopeless)
        note_failed_opening(database, opening);
    free_if_stopped(database);
}

static void open_next(Database *database)
{
    if (database->is_opening || database_hopeless(database) || !empty_slot(database) ||
        uv_now(database->loop) < database->open_after_ms)
        return;
    database->is_opening = true;
    database->opening = (Opening){.work.data = database,
                                  .config = database->config,
                                  .host = database->host,
                                  .reviews_server = !database->has_ever_opened};
    uv_queue_work(database->loop, &database->opening.work, open_in_thread, on_opened);
}

void database_step(Database *database)
{
    EACH_SLOT (slot, database)
        if (is_idle(slot) && uv_now(database->loop) - slot->idle_since_ms >= PING_AFTER_MS)
            start_task(slot, &slot->ping);
    open_next(database);
}

Database *database_start(uv_loop_t *loop, const DatabaseConfig *config)
{
    Database *database = memory_zeroed(sizeof *database);
    database->loop = loop;
    database->config = config;
    database->host = ANY_HOST;
    database->outage.subject = "database";
    return database;
}

void database_stop(Database *database)
{
    database->is_stopping = true;
    retire_all(database);
    free_if_stopped(database);
}

const char *database_hopeless(const Database *database)
{
    bool is_hopeless = !database->is_opening && database->opening.session.hopeless;
    return is_hopeless ? database->opening.problem.text : NULL;
}

int database_open_count(const Database *database)
{
    int count = 0;
    EACH_SLOT (slot, database)
        count += slot->connection != NULL;
    return count;
}

int database_idle_count(const Database *database)
{
    int count = 0;
    EACH_SLOT (slot, database)
        count += is_idle(slot);
    return count;
}

bool database_is_up(const Database *database)
{
    return database->host != ANY_HOST && !outage_is_on(&database->outage);
}
