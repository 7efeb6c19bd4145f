/* A packet goes QUERY, then STORE for each statement, with NEXT between them; one with arrays goes
 * PREPARE, unless it was the last to be prepared, then EXECUTE. Each call either
 * finishes at once or says what it waits for, and is then continued from the poll callback.
 *
 * Connector/C closes its socket in the middle of a call that fails, which libuv cannot bear of a
 * descriptor that it watches. So we watch a duplicate, which stays ours. */
#include "store/client/connection.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/tls_errors.h"

typedef enum {
    CALL_NONE,
    CALL_QUERY,
    CALL_STORE,
    CALL_NEXT,
    CALL_PREPARE,
    CALL_EXECUTE,
} Call;

struct Connection {
    MYSQL *mysql;
    int socket;
    uv_poll_t poll;
    uv_timer_t timer;
    int open_handles;
    int watched_events;
    ConnectionDone *done;
    void *owner;

    Statements *statements;
    uint64_t deadline_ms;
    bool timed_out;
    Call call;
    int awaited; /* MYSQL_WAIT_ flags; 0 once the call has finished. */
    int call_error;
    MYSQL_RES *result;
    MYSQL_STMT *prepared;
    Buffer prepared_sql; /* Empty if it is not prepared. */
};

/* Starts the Connector/C call that is next. Only QUERY and PREPARE use `sql`. */
static int start_of(Connection *connection, Span sql)
{
    int *error = &connection->call_error;
    switch (connection->call) {
    case CALL_QUERY:
        return mysql_real_query_start(error, connection->mysql, sql.bytes, sql.length);
    case CALL_STORE:
        return mysql_store_result_start(&connection->result, connection->mysql);
    case CALL_NEXT:
        return mysql_next_result_start(error, connection->mysql);
    case CALL_PREPARE:
        return mysql_stmt_prepare_start(error, connection->prepared, sql.bytes, sql.length);
    default:
        arrays_bind(statements_sent_arrays(connection->statements), connection->prepared);
        return mysql_stmt_execute_start(error, connection->prepared);
    }
}

static int rest_of(Connection *connection)
{
    int *error = &connection->call_error;
    int ready = connection->awaited & ~MYSQL_WAIT_TIMEOUT;
    switch (connection->call) {
    case CALL_QUERY:
        return mysql_real_query_cont(error, connection->mysql, ready);
    case CALL_STORE:
        return mysql_store_result_cont(&connection->result, connection->mysql, ready);
    case CALL_NEXT:
        return mysql_next_result_cont(error, connection->mysql, ready);
    case CALL_PREPARE:
        return mysql_stmt_prepare_cont(error, connection->prepared, ready);
    default:
        return mysql_stmt_execute_cont(error, connection->prepared, ready);
    }
}

static void start_call(Connection *connection, Call call, Span sql)
{
    connection->call = call;
    tls_errors_forget();
    connection->awaited = start_of(connection, sql);
}

static void continue_call(Connection *connection)
{
    tls_errors_forget();
    connection->awaited = rest_of(connection);
}

static bool start_packet(Connection *connection)
{
    Buffer *prepared = &connection->prepared_sql;
    Span packet = statements_next_packet(connection->statements);
    if (!packet.length)
        return false;
    if (!statements_sent_arrays(connection->statements)) {
        start_call(connection, CALL_QUERY, packet);
    } else if (packet.length == prepared->length &&
               memcmp(packet.bytes, prepared->bytes, packet.length) == 0) {
        start_call(connection, CALL_EXECUTE, packet);
    } else {
        buffer_clear(prepared);
        buffer_add_bytes(prepared, packet.bytes, packet.length);
        start_call(connection, CALL_PREPARE, packet);
    }
    return true;
}

/* Arrays are only a shortcut. If the server will not prepare a statement, or does not insert every
 * row, the work is tried again as text. */
static bool arrays_failed(Connection *connection, Failure *failure)
{
    bool is_spoiled;
    if (connection->call_error) {
        failure_read_prepared(failure, connection->prepared);
        is_spoiled = connection->call == CALL_PREPARE &&
                     (failure->kind == FAILURE_REFUSED || failure->kind == FAILURE_UNEXPLAINED);
        buffer_clear(&connection->prepared_sql);
    } else {
        is_spoiled = connection->call == CALL_EXECUTE &&
                     mysql_stmt_affected_rows(connection->prepared) !=
                         statements_sent_arrays(connection->statements)->row_count;
    }
    if (is_spoiled) {
        connection->statements->takes_arrays = false;
        *failure = (Failure){FAILURE_CONFLICT, {"the server does not take arrays"}};
    }
    return connection->call_error || is_spoiled;
}

static bool call_failed(Connection *connection, Failure *failure)
{
    if (connection->call == CALL_PREPARE || connection->call == CALL_EXECUTE)
        return arrays_failed(connection, failure);
    bool failed = connection->call == CALL_STORE
                      ? !connection->result && mysql_errno(connection->mysql)
                      : connection->call_error != 0;
    if (failed)
        failure_read(failure, connection->mysql);
    return failed;
}

/* Follows a call that succeeded. Returns false at the end of the statements. */
static bool start_next_call(Connection *connection)
{
    Call call = connection->call;
    if (call == CALL_PREPARE) {
        start_call(connection, CALL_EXECUTE, (Span){0});
        return true;
    }
    if ((call == CALL_QUERY || call == CALL_NEXT) && mysql_field_count(connection->mysql)) {
        start_call(connection, CALL_STORE, (Span){0});
        return true;
    }
    statements_take_result(connection->statements, connection->result);
    connection->result = NULL;
    if (!mysql_more_results(connection->mysql))
        return start_packet(connection);
    start_call(connection, CALL_NEXT, (Span){0});
    return true;
}

static void on_ready(uv_poll_t *poll, int status, int events);
static void on_deadline(uv_timer_t *timer);

static void watch(Connection *connection, int events)
{
    if (events != connection->watched_events)
        uv_poll_start(&connection->poll, events, on_ready);
    connection->watched_events = events;
}

static void wait_for_socket(Connection *connection)
{
    watch(connection, connection->awaited & MYSQL_WAIT_WRITE ? UV_WRITABLE : UV_READABLE);
    uv_timer_start(&connection->timer, on_deadline, connection->deadline_ms, 0);
}

static void end_statements(Connection *connection, const Failure *failure)
{
    connection->call = CALL_NONE;
    connection->statements = NULL;
    uv_timer_stop(&connection->timer);
    watch(connection, UV_READABLE);
    connection->done(connection->owner, failure);
}

static void advance(Connection *connection)
{
    while (!connection->awaited) {
        Failure failure;
        if (call_failed(connection, &failure)) {
            end_statements(connection, &failure);
            return;
        }
        if (!start_next_call(connection)) {
            end_statements(connection, NULL);
            return;
        }
    }
    wait_for_socket(connection);
}

static void on_ready(uv_poll_t *poll, int status, int events)
{
    (void)events;
    Connection *connection = poll->data;
    if (status < 0)
        connection->watched_events = 0; /* libuv has stopped watching. The call will say why. */
    if (connection->call == CALL_NONE) {
        Failure failure = {FAILURE_LOST, {CLOSED_TEXT}};
        connection->done(connection->owner, &failure);
        return;
    }
    continue_call(connection);
    advance(connection);
}

/* A call in progress holds a coroutine and its memory, so it cannot be dropped. Shutting the socket
 * makes it fail at once. */
static void on_deadline(uv_timer_t *timer)
{
    Connection *connection = timer->data;
    shutdown(connection->socket, SHUT_RDWR);
    while (connection->awaited)
        continue_call(connection);
    mysql_free_result(connection->result);
    connection->result = NULL;
    connection->timed_out = true;

    Failure failure = {FAILURE_LOST};
    problem_set(&failure.problem, SILENT_TEXT " %d s", (int)(connection->deadline_ms / 1000));
    end_statements(connection, &failure);
}

static void on_ended_at_once(uv_timer_t *timer)
{
    advance(timer->data);
}

void connection_execute(Connection *connection, Statements *statements, uint64_t deadline_ms)
{
    REQUIRE(connection->call == CALL_NONE);
    connection->statements = statements;
    connection->deadline_ms = deadline_ms;
    REQUIRE(start_packet(connection));
    if (connection->awaited) {
        wait_for_socket(connection);
    } else {
        uv_poll_stop(&connection->poll);
        connection->watched_events = 0;
        uv_timer_start(&connection->timer, on_ended_at_once, 0, 0);
    }
}

bool connection_timed_out(const Connection *connection)
{
    return connection->timed_out;
}

Connection *connection_adopt(uv_loop_t *loop, MYSQL *mysql, ConnectionDone *done, void *owner)
{
    int socket = fcntl(mysql_get_socket(mysql), F_DUPFD_CLOEXEC, 0);
    if (socket < 0) {
        mysql_close(mysql);
        return NULL;
    }
    Connection *connection = memory_zeroed(sizeof *connection);
    *connection = (Connection){
        .mysql = mysql, .socket = socket, .open_handles = 2, .done = done, .owner = owner};
    connection->prepared = mysql_stmt_init(mysql);
    REQUIRE(connection->prepared);
    REQUIRE(uv_poll_init(loop, &connection->poll, socket) == 0);
    uv_timer_init(loop, &connection->timer);
    connection->poll.data = connection->timer.data = connection;
    watch(connection, UV_READABLE);
    return connection;
}

static void on_handle_closed(uv_handle_t *handle)
{
    Connection *connection = handle->data;
    if (--connection->open_handles == 0)
        free(connection);
}

void connection_close(Connection *connection)
{
    REQUIRE(connection->call == CALL_NONE);
    uv_close((uv_handle_t *)&connection->poll, on_handle_closed);
    uv_close((uv_handle_t *)&connection->timer, on_handle_closed);
    /* mysql_close() must not wait for a server that may be gone. */
    shutdown(connection->socket, SHUT_RD);
    mysql_close(connection->mysql);
    mysql_stmt_close(connection->prepared); /* Without its session, this only frees it. */
    buffer_free(&connection->prepared_sql);
    close(connection->socket);
}
