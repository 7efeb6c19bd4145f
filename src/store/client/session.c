#include "store/client/session.h"

#include <stdlib.h>
#include <string.h>

#include "base/buffer.h"
#include "base/endpoint.h"
#include "base/memory.h"
#include "store/client/failure.h"
#include "store/client/query.h"
#include "store/sql/text.h"

#define CONNECT_TIMEOUT_SECONDS 3
#define COMMAND_TIMEOUT_SECONDS 600
#define OLDEST_MARIADB 100600 /* For SKIP LOCKED. */
#define OLDEST_MYSQL 80017    /* For utf8mb4_0900_bin. */

/* The default of 60 KiB has no guard page, and TLS comes close to it. */
#define COROUTINE_STACK_BYTES ((size_t)256 * 1024)

/* Whatever the server's defaults are. The last two lines keep long IN lists plain key look-ups. */
#define COMMON_SETTINGS                                                                         \
    "SET NAMES utf8mb4 COLLATE utf8mb4_bin, autocommit=1, completion_type=0,"                   \
    "sql_mode='STRICT_ALL_TABLES,NO_BACKSLASH_ESCAPES,NO_ENGINE_SUBSTITUTION',"                 \
    "time_zone='+00:00', sql_safe_updates=0, sql_big_selects=1,"                                \
    "sql_select_limit=18446744073709551615, max_sort_length=16384, eq_range_index_dive_limit=8" \
    "/*M! ,max_statement_time=0, in_predicate_conversion_threshold=0 */"                        \
    "/*!80017 ,max_execution_time=0, range_optimizer_max_mem_size=0 */"

static void set_options(MYSQL *mysql, const DatabaseConfig *config, SessionKind kind)
{
    const unsigned connect_seconds = CONNECT_TIMEOUT_SECONDS;
    const unsigned io_seconds = kind == SESSION_DAEMON ? connect_seconds : COMMAND_TIMEOUT_SECONDS;
    const unsigned protocol = config->socket ? MYSQL_PROTOCOL_SOCKET : MYSQL_PROTOCOL_TCP;
    const unsigned off = 0;
    mysql_options(mysql, MYSQL_OPT_CONNECT_TIMEOUT, &connect_seconds);
    mysql_options(mysql, MYSQL_OPT_READ_TIMEOUT, &io_seconds);
    mysql_options(mysql, MYSQL_OPT_WRITE_TIMEOUT, &io_seconds);
    mysql_options(mysql, MYSQL_OPT_PROTOCOL, &protocol);
    mysql_options(mysql, MYSQL_OPT_LOCAL_INFILE, &off);
    mysql_options(mysql, MYSQL_SET_CHARSET_NAME, "utf8mb4");
    if (kind == SESSION_DAEMON) {
        const size_t stack_bytes = COROUTINE_STACK_BYTES;
        mysql_options(mysql, MYSQL_OPT_NONBLOCK, &stack_bytes);
    }

    /* Without verification, even "enforce" falls back to plain text. */
    const my_bool tls = (my_bool)config->tls;
    if (tls)
        mysql_ssl_set(mysql, config->tls_key, config->tls_cert, config->tls_ca, NULL, NULL);
    mysql_options(mysql, MYSQL_OPT_SSL_ENFORCE, &tls);
    mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &tls);
}

static bool check_version(Session *session, Problem *problem)
{
    bool is_mariadb = mariadb_connection(session->mysql);
    if (mysql_get_server_version(session->mysql) >= (is_mariadb ? OLDEST_MARIADB : OLDEST_MYSQL))
        return true;
    session->hopeless = true;
    return problem_set(problem, "version %s is too old: headcount needs %s or later",
                       mysql_get_server_info(session->mysql),
                       is_mariadb ? "MariaDB 10.6" : "MySQL 8.0.17");
}

/* For a SHOW of one variable, which gives no row where the server lacks it. */
static bool shows(MYSQL *mysql, const char *sql, const char *value, bool *matches, Problem *problem)
{
    Buffer text = {0};
    bool ok = query_text(mysql, sql, &text, problem);
    *matches = strcmp(buffer_text(&text), value) == 0;
    buffer_free(&text);
    return ok;
}

/* On Galera, a transaction must see all that any node had committed when it began. */
static bool join_cluster(Session *session, Problem *problem)
{
    MYSQL *mysql = session->mysql;
    if (!shows(mysql, "SHOW VARIABLES LIKE 'wsrep_on'", "ON", &session->is_galera, problem))
        return false;
    if (!session->is_galera)
        return true;
    bool is_ready;
    return shows(mysql, "SHOW STATUS LIKE 'wsrep_ready'", "ON", &is_ready, problem) &&
           (is_ready || problem_set(problem, "this Galera node is not ready")) &&
           query_run(mysql, "SET wsrep_sync_wait=1", problem);
}

static bool set_timeouts(MYSQL *mysql, SessionKind kind, Problem *problem)
{
    bool is_daemon = kind == SESSION_DAEMON;
    int idle_seconds = is_daemon ? SESSION_IDLE_LIMIT_SECONDS : 28800;
    int lock_seconds = is_daemon ? 1 : 30;
    Buffer sql = {0};
    sql_add(&sql,
            "SET wait_timeout=?i, net_read_timeout=?i, net_write_timeout=?i,"
            "innodb_lock_wait_timeout=?i, lock_wait_timeout=?i",
            idle_seconds, idle_seconds, idle_seconds, lock_seconds, lock_seconds);
    bool ok = query_run(mysql, buffer_text(&sql), problem);
    buffer_free(&sql);
    return ok;
}

static bool check_writable(MYSQL *mysql, Problem *problem)
{
    int64_t read_only;
    return query_number(mysql, SQL_IS_READ_ONLY, &read_only, problem) &&
           (!read_only || problem_set(problem, READ_ONLY_TEXT));
}

static bool prepare(Session *session, const DatabaseConfig *config, SessionKind kind,
                    Problem *problem)
{
    MYSQL *mysql = session->mysql;
    if (config->tls && !mysql_get_ssl_cipher(mysql))
        return problem_set(problem, "the server did not agree to TLS");
    return check_version(session, problem) && query_run(mysql, COMMON_SETTINGS, problem) &&
           query_run(mysql, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", problem) &&
           set_timeouts(mysql, kind, problem) && join_cluster(session, problem) &&
           (kind == SESSION_READER || check_writable(mysql, problem));
}

static bool open_at(Session *session, const DatabaseConfig *config, SessionKind kind,
                    const Endpoint *endpoint, Problem *problem)
{
    endpoint_describe(endpoint, config->socket, session->address, sizeof session->address);
    MYSQL *mysql = session->mysql = mysql_init(NULL);
    REQUIRE(mysql);
    set_options(mysql, config, kind);
    bool connected = mysql_real_connect(
        mysql, config->socket ? "localhost" : endpoint->host, config->user, config->password,
        config->name, (unsigned)endpoint->port, config->socket, CLIENT_MULTI_STATEMENTS);
    if (connected && prepare(session, config, kind, problem))
        return true;
    if (!connected) {
        Failure failure;
        failure_read(&failure, mysql);
        *problem = failure.problem;
    }
    mysql_close(mysql);
    session->mysql = NULL;
    return false;
}

bool session_open(Session *session, const DatabaseConfig *config, SessionKind kind, int host,
                  Problem *problem)
{
    Endpoints hosts;
    REQUIRE(endpoints_parse(config->host, (int)config->port, &hosts));
    int end = host != ANY_HOST ? host + 1 : config->socket ? 1 : (int)hosts.count;

    *session = (Session){0};
    Buffer causes = {0};
    for (int i = host == ANY_HOST ? 0 : host; i < end && !session->hopeless; i++) {
        session->host = i;
        if (open_at(session, config, kind, &hosts.items[i], problem))
            break;
        buffer_format(&causes, "%s%s: %s", causes.length ? "; " : "", session->address,
                      problem->text);
    }
    problem_set(problem, "%s", buffer_text(&causes));
    buffer_free(&causes);
    return session->mysql;
}

void session_review_server(MYSQL *mysql, void (*warn)(const char *format, ...))
{
    static const struct {
        const char *is_weak;
        const char *warning;
    } RISKS[] = {
        {"SELECT @@innodb_flush_log_at_trx_commit NOT IN (1,3)",
         "innodb_flush_log_at_trx_commit is not 1, so commits are not durable: a crash can lose "
         "places that were granted, and grant them again"},
        {"SELECT @@log_bin AND @@sync_binlog<>1",
         "sync_binlog is not 1, so a crash can lose commits from the binary log, and replicas "
         "with it"},
    };
    for (size_t i = 0; i < COUNT_OF(RISKS); i++) {
        Problem ignored;
        int64_t is_weak;
        if (query_number(mysql, RISKS[i].is_weak, &is_weak, &ignored) && is_weak)
            warn("database: %s", RISKS[i].warning);
    }
}
