/* Connections open one at a time, in one of libuv's threads, because Connector/C blocks on name
 * look-ups and TLS handshakes even in its non-blocking calls. The first picks the host, and the
 * rest follow it.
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
#include "store/client/server_warnings.h"
#include "store/client/session.h"
#include "store/schema.h"
#include "store/sql/text.h"

#define PING_AFTER_MS 1000
#define DEADLINE_MS 5000
#define MOST_DEADLINE_DOUBLINGS 6

_Static_assert(2 * PING_AFTER_MS < SESSION_IDLE_LIMIT_SECONDS * 1000, "pings must keep sessions");

typedef enum {
    SLOT_EMPTY,
    SLOT_IDLE,
    SLOT_PINGING,
    SLOT_FOUND_READ_ONLY, /* By a ping that has not ended yet. */
    SLOT_WORKING,
    SLOT_ROLLING_BACK,
} SlotState;

typedef struct {
    Database *database;
    SlotState state;
    Connection *connection;
    unsigned generation;
    uint64_t idle_since_ms;
    Statements statements;
    Task *task;               /* While it is working or rolling back. */
    FailureKind least_blamed; /* A failure of this kind or a later one is blamed on the server. */
    Failure failure;          /* While it is rolling back. */
} Slot;

/* The thread that opens a connection touches only this struct. */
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
    unsigned generation; /* Connections of an earlier one are closed once they are idle. */
    int host;            /* ANY_HOST while no connection is to be trusted. */
    char address[sizeof((Session){0}).address];

    bool is_galera;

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
    if (!database->is_stopping || database->is_opening || database_open_connections(database))
        return;
    EACH_SLOT (slot, database)
        statements_free(&slot->statements);
    free(database);
}

static void move(Slot *slot, SlotState state)
{
    static const unsigned MOVES[] = {
        [SLOT_EMPTY] = 1U << SLOT_IDLE,
        [SLOT_IDLE] = 1U << SLOT_EMPTY | 1U << SLOT_PINGING | 1U << SLOT_WORKING,
        [SLOT_PINGING] = 1U << SLOT_IDLE | 1U << SLOT_FOUND_READ_ONLY,
        [SLOT_FOUND_READ_ONLY] = 1U << SLOT_IDLE,
        [SLOT_WORKING] = 1U << SLOT_IDLE | 1U << SLOT_ROLLING_BACK,
        [SLOT_ROLLING_BACK] = 1U << SLOT_IDLE,
    };
    REQUIRE(MOVES[slot->state] & 1U << state);
    slot->state = state;
}

static void close_slot(Slot *slot)
{
    move(slot, SLOT_EMPTY);
    connection_close(slot->connection);
    slot->connection = NULL;
}

static bool is_stale(const Slot *slot)
{
    return slot->generation != slot->database->generation;
}

static void retire_all(Database *database)
{
    database->host = ANY_HOST;
    database->generation++;
    EACH_SLOT (slot, database)
        if (slot->state == SLOT_IDLE)
            close_slot(slot);
}

void database_blame_server(Database *database, const Failure *failure)
{
    Problem cause;
    problem_set(&cause, "%s: %s", database->address, failure->problem.text);
    outage_report(&database->outage, cause.text);
    if (failure->kind != FAILURE_LOST)
        outage_prolong(&database->outage, uv_now(database->loop));
    retire_all(database);
}

static void note_server_failure(Slot *slot, const Failure *failure)
{
    Database *database = slot->database;
    if (is_stale(slot))
        return;
    if (connection_timed_out(slot->connection)) {
        database->missed_deadlines++;
        database->deadline_missed_ms = uv_now(database->loop);
    }
    database_blame_server(database, failure);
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

static void come_to_rest(Slot *slot)
{
    Database *database = slot->database;
    move(slot, SLOT_IDLE);
    statements_clear(&slot->statements);
    if (is_stale(slot))
        close_slot(slot);
    else
        outage_note_success(&database->outage, uv_now(database->loop));
}

static void end_task(Slot *slot, const Failure *failure)
{
    Task *task = slot->task;
    slot->task = NULL;
    if (!task->counts_as_idle)
        slot->idle_since_ms = uv_now(slot->database->loop);
    come_to_rest(slot);
    task->done(task, failure);
}

static void advance_task(Slot *slot)
{
    statements_clear(&slot->statements);
    slot->task->next(slot->task, &slot->statements);
    if (slot->task->is_paused)
        return;
    if (!slot->statements.count) {
        end_task(slot, NULL);
        return;
    }
    connection_execute(slot->connection, &slot->statements, deadline_ms(slot->database));
    if (slot->task->meanwhile)
        slot->task->meanwhile(slot->task);
}

/* A failed statement leaves its transaction open, and the next BEGIN would commit it. So a failure
 * is always followed by ROLLBACK, or by the end of the connection. */
static void fail_task(Slot *slot, const Failure *failure)
{
    if (failure->kind >= slot->least_blamed) {
        note_server_failure(slot, failure);
        end_task(slot, failure);
        return;
    }
    move(slot, SLOT_ROLLING_BACK);
    slot->failure = *failure;
    statements_clear(&slot->statements);
    statements_add(&slot->statements, "ROLLBACK");
    connection_execute(slot->connection, &slot->statements, deadline_ms(slot->database));
}

static void end_rollback(Slot *slot, const Failure *failure)
{
    if (failure)
        note_server_failure(slot, failure);
    Failure first = slot->failure; /* The task's `done` may use the slot again. */
    end_task(slot, &first);
}

static void end_ping(Slot *slot, const Failure *failure)
{
    static const Failure READ_ONLY = {FAILURE_LOST, {READ_ONLY_TEXT}};
    if (slot->state == SLOT_FOUND_READ_ONLY)
        note_server_failure(slot, &READ_ONLY);
    else if (failure && failure->kind >= FAILURE_UNEXPLAINED)
        note_server_failure(slot, failure);
    slot->idle_since_ms = uv_now(slot->database->loop);
    come_to_rest(slot);
}

static void on_statements_done(void *owner, const Failure *failure)
{
    Slot *slot = owner;
    Database *database = slot->database;
    if (slot->state == SLOT_IDLE)
        note_server_failure(slot, failure);
    else if (slot->state == SLOT_ROLLING_BACK)
        end_rollback(slot, failure);
    else if (slot->state != SLOT_WORKING)
        end_ping(slot, failure);
    else if (failure)
        fail_task(slot, failure);
    else
        advance_task(slot);
    free_if_stopped(database);
}

static Slot *first_slot(Database *database, SlotState state)
{
    EACH_SLOT (slot, database)
        if (slot->state == state)
            return slot;
    return NULL;
}

static void start_task(Database *database, Task *task, FailureKind least_blamed)
{
    Slot *slot = first_slot(database, SLOT_IDLE);
    REQUIRE(slot);
    move(slot, SLOT_WORKING);
    slot->task = task;
    slot->least_blamed = least_blamed;
    advance_task(slot);
    REQUIRE(slot->task == task);
}

void database_submit(Database *database, Task *task)
{
    start_task(database, task, FAILURE_UNEXPLAINED);
}

void database_try(Database *database, Task *task)
{
    start_task(database, task, FAILURE_REFUSED);
}

void database_resume(Database *database, Task *task)
{
    REQUIRE(task->is_paused);
    task->is_paused = false;
    EACH_SLOT (slot, database) {
        if (slot->task == task) {
            advance_task(slot);
            return;
        }
    }
}

bool database_is_galera(const Database *database)
{
    return database->is_galera;
}

static void on_ping_row(void *context, char **row)
{
    Slot *slot = context;
    if (slot->state == SLOT_PINGING && sql_number(row[0]) == 1)
        move(slot, SLOT_FOUND_READ_ONLY);
}

static void start_ping(Slot *slot)
{
    move(slot, SLOT_PINGING);
    buffer_add(&slot->statements.sql, SQL_IS_READ_ONLY);
    statements_end(&slot->statements, on_ping_row, slot);
    connection_execute(slot->connection, &slot->statements, DEADLINE_MS);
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
        warn_of_server_settings(session->mysql, log_warning);
    }
}

static void fill_slot(Database *database, const Session *session)
{
    Slot *slot = first_slot(database, SLOT_EMPTY);
    statements_free(&slot->statements);
    *slot =
        (Slot){.database = database,
               .statements.one_per_packet = session->is_galera,
               .statements.takes_arrays = !session->is_galera && arrays_are_offered(session->mysql),
               .statements.is_mariadb = mariadb_connection(session->mysql),
               .idle_since_ms = uv_now(database->loop),
               .generation = database->generation};
    slot->connection = connection_adopt(database->loop, session->mysql, on_statements_done, slot);
    if (!slot->connection)
        return;
    move(slot, SLOT_IDLE);
    if (strcmp(database->address, session->address) != 0)
        log_info("database: using %s", session->address);
    memcpy(database->address, session->address, sizeof database->address);
    database->host = session->host;
    database->is_galera = session->is_galera;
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
    else if (!opening->session.is_fatal)
        note_failed_opening(database, opening);
    free_if_stopped(database);
}

static void open_next(Database *database)
{
    if (database->is_opening || database_fatal_error(database) ||
        !first_slot(database, SLOT_EMPTY) || uv_now(database->loop) < database->open_after_ms)
        return;
    database->is_opening = true;
    database->opening = (Opening){.work.data = database,
                                  .config = database->config,
                                  .host = database->host,
                                  .reviews_server = !database->has_ever_opened};
    uv_queue_work(database->loop, &database->opening.work, open_in_thread, on_opened);
}

void database_advance(Database *database)
{
    EACH_SLOT (slot, database)
        if (slot->state == SLOT_IDLE &&
            uv_now(database->loop) - slot->idle_since_ms >= PING_AFTER_MS)
            start_ping(slot);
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

const char *database_fatal_error(const Database *database)
{
    bool is_fatal = !database->is_opening && database->opening.session.is_fatal;
    return is_fatal ? database->opening.problem.text : NULL;
}

int database_open_connections(const Database *database)
{
    int count = 0;
    EACH_SLOT (slot, database)
        count += slot->state != SLOT_EMPTY;
    return count;
}

int database_idle_connections(const Database *database)
{
    int count = 0;
    EACH_SLOT (slot, database)
        count += slot->state == SLOT_IDLE;
    return count;
}

int database_task_count(const Database *database)
{
    int count = 0;
    EACH_SLOT (slot, database)
        count += slot->task != NULL;
    return count;
}

const char *database_refusal(const Database *database)
{
    const char *cause = outage_cause(&database->outage);
    return cause && !failure_means_unreachable(cause) ? cause : NULL;
}

bool database_is_up(const Database *database)
{
    return database->host != ANY_HOST && !outage_is_on(&database->outage);
}
