#include "store/client/session.h"

#include <mysqld_error.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/endpoint.h"
#include "base/memory.h"
#include "base/tls_errors.h"
#include "store/client/failure.h"
#include "store/client/query.h"
#include "store/sql/statements.h"
#include "store/sql/text.h"

#define CONNECT_TIMEOUT_SECONDS 3
#define COMMAND_TIMEOUT_SECONDS 600
#define CONSOLE_TIMEOUT_SECONDS 5
#define OLDEST_MARIADB 100600 /* For SKIP LOCKED. */
#define OLDEST_MYSQL 80017    /* For utf8mb4_0900_bin. */

/* The default of 60 KiB has no guard page, and TLS comes close to it. */
#define COROUTINE_STACK_BYTES ((size_t)256 * 1024)

/* Set in every session, so that the server's defaults do not matter. The thresholds keep long IN
 * lists plain key look-ups, and MySQL would otherwise give the tables' sizes of a day ago. */
#define COMMON_SETTINGS                                                                         \
    "SET NAMES utf8mb4 COLLATE utf8mb4_bin, autocommit=1, completion_type=0,"                   \
    "sql_mode='STRICT_ALL_TABLES,NO_BACKSLASH_ESCAPES,NO_ENGINE_SUBSTITUTION',"                 \
    "time_zone='+00:00', sql_safe_updates=0, sql_big_selects=1,"                                \
    "sql_select_limit=18446744073709551615, max_sort_length=16384, eq_range_index_dive_limit=8" \
    "/*M! ,max_statement_time=0, in_predicate_conversion_threshold=0 */"                        \
    "/*!80017 ,max_execution_time=0, range_optimizer_max_mem_size=0,"                           \
    "information_schema_stats_expiry=0 */"

static void set_options(MYSQL *mysql, const DatabaseConfig *config, SessionKind kind)
{
    const unsigned connect_seconds = CONNECT_TIMEOUT_SECONDS;
    const unsigned io_seconds = kind == SESSION_DAEMON    ? connect_seconds
                                : kind == SESSION_CONSOLE ? CONSOLE_TIMEOUT_SECONDS
                                                          : COMMAND_TIMEOUT_SECONDS;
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
}

static const char *system_authorities(void)
{
    static const char *const BUNDLES[] = {"/etc/ssl/certs/ca-certificates.crt",
                                          "/etc/pki/tls/certs/ca-bundle.crt",
                                          "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"};
    const char *chosen = getenv("SSL_CERT_FILE");
    if (chosen && *chosen)
        return chosen;
    for (size_t i = 0; i < COUNT_OF(BUNDLES); i++)
        if (access(BUNDLES[i], R_OK) == 0)
            return BUNDLES[i];
    return NULL;
}

/* Without verification, even "enforce" falls back to plain text. And unless it is given a file of
 * authorities, Connector/C 3.4 accepts certificates that none of them signed. */
static bool set_tls(MYSQL *mysql, const TlsConfig *tls, Problem *problem)
{
    const my_bool is_on = (my_bool)tls->is_on;
    mysql_options(mysql, MYSQL_OPT_SSL_ENFORCE, &is_on);
    mysql_options(mysql, MYSQL_OPT_SSL_VERIFY_SERVER_CERT, &is_on);
    if (!is_on)
        return true;
    tls_errors_forget();
    const char *file = tls->ca ? tls->ca : system_authorities();
    const char *folder = tls->ca ? NULL : getenv("SSL_CERT_DIR");
    mysql_ssl_set(mysql, tls->key, tls->cert, file, folder, NULL);
    return file || folder ||
           problem_set(problem, "TLS: this system has no file of authorities: set database.tls_ca");
}

/* As MySQL numbers them: 8.0.17 is 80017. */
static long version_number(const char *version)
{
    long number = 0;
    for (int part = 0; part < 3; part++) {
        char *end;
        number = 100 * number + strtol(version, &end, 10);
        version = end + (*end == '.');
    }
    return number;
}

/* Reads the variable, since a proxy may give its own version in the greeting and for VERSION(). */
static bool check_version(Session *session, Problem *problem)
{
    Buffer text = {0};
    bool ok = query_text(session->mysql, "SHOW VARIABLES LIKE 'version'", &text, problem);
    const char *version = buffer_text(&text);
    bool is_mariadb = strcasestr(version, "MariaDB");
    session->is_fatal =
        ok && version_number(version) < (is_mariadb ? OLDEST_MARIADB : OLDEST_MYSQL);
    if (session->is_fatal)
        ok = problem_set(problem, "version %s is too old: headcount needs %s or later", version,
                         is_mariadb ? "MariaDB 10.6" : "MySQL 8.0.17");
    buffer_free(&text);
    return ok;
}

/* Runs a SHOW of one variable, and sets `matches` if it has that value. A server that lacks the
 * variable gives no row. */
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
           query_execute(mysql, "SET wsrep_sync_wait=1", problem);
}

/* Inside a transaction, MariaDB's idle timeouts would take the place of wait_timeout. A short one
 * would end a migration that waits for an ALTER, and a long one keep a frozen daemon's locks. */
static bool set_timeouts(MYSQL *mysql, SessionKind kind, Problem *problem)
{
    bool is_daemon = kind == SESSION_DAEMON;
    int idle_seconds = is_daemon ? SESSION_IDLE_LIMIT_SECONDS : 28800;
    int lock_seconds = is_daemon ? 1 : 30;
    Buffer sql = {0};
    sql_add(&sql,
            "SET wait_timeout=?i, net_read_timeout=?i, net_write_timeout=?i,"
            "innodb_lock_wait_timeout=?i, lock_wait_timeout=?i"
            " /*M! ,idle_transaction_timeout=0, idle_write_transaction_timeout=0,"
            "idle_readonly_transaction_timeout=0 */",
            idle_seconds, idle_seconds, idle_seconds, lock_seconds, lock_seconds);
    bool ok = query_execute(mysql, buffer_text(&sql), problem);
    buffer_free(&sql);
    return ok;
}

static bool check_writable(MYSQL *mysql, Problem *problem)
{
    int64_t read_only;
    return query_number(mysql, SQL_IS_READ_ONLY, &read_only, problem) &&
           (!read_only || problem_set(problem, READ_ONLY_TEXT));
}

/* With binlog_format=STATEMENT the server refuses writes under READ COMMITTED, unless the log
 * leaves this database out. A DELETE that matches no row shows which is the case. */
static bool check_binary_log(MYSQL *mysql, Problem *problem)
{
    Problem ignored;
    int64_t logs_statements;
    if (query_number(mysql, "SELECT @@log_bin AND @@binlog_format='STATEMENT'", &logs_statements,
                     &ignored) &&
        logs_statements)
        query_execute(mysql, "DELETE FROM headcount_events WHERE name=''", &ignored);
    return mysql_errno(mysql) != ER_BINLOG_STMT_MODE_AND_ROW_ENGINE ||
           problem_set(problem, "binlog_format is STATEMENT, with which the server refuses "
                                "headcount's writes: set it to ROW or MIXED");
}

static bool check_packet_limit(MYSQL *mysql, Problem *problem)
{
    int64_t limit_bytes;
    return query_number(mysql, "SELECT @@max_allowed_packet", &limit_bytes, problem) &&
           (limit_bytes >= (int64_t)LARGEST_PACKET_BYTES ||
            problem_set(problem,
                        "max_allowed_packet is %dK, which is too small for headcount's largest "
                        "statements: set it to %dM or more",
                        (int)(limit_bytes / KIB), (int)(LARGEST_PACKET_BYTES / MIB)));
}

static bool prepare(Session *session, const DatabaseConfig *config, SessionKind kind,
                    Problem *problem)
{
    MYSQL *mysql = session->mysql;
    if (config->tls.is_on && !mysql_get_ssl_cipher(mysql))
        return problem_set(problem, "the server did not agree to TLS");
    return check_version(session, problem) && query_execute(mysql, COMMON_SETTINGS, problem) &&
           query_execute(mysql, "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED",
                         problem) &&
           set_timeouts(mysql, kind, problem) && join_cluster(session, problem) &&
           (kind == SESSION_READER || kind == SESSION_CONSOLE ||
            (check_writable(mysql, problem) && check_binary_log(mysql, problem) &&
             check_packet_limit(mysql, problem)));
}

static bool log_in(MYSQL *mysql, const DatabaseConfig *config, const Endpoint *endpoint,
                   Problem *problem)
{
    if (mysql_real_connect(mysql, config->socket ? "localhost" : endpoint->host, config->user,
                           config->password, config->name, (unsigned)endpoint->port, config->socket,
                           CLIENT_MULTI_STATEMENTS))
        return true;
    Failure failure;
    failure_read(&failure, mysql);
    *problem = failure.problem;
    return false;
}

static bool open_at(Session *session, const DatabaseConfig *config, SessionKind kind,
                    const Endpoint *endpoint, Problem *problem)
{
    endpoint_describe(endpoint, config->socket, session->address, sizeof session->address);
    MYSQL *mysql = session->mysql = mysql_init(NULL);
    REQUIRE(mysql);
    set_options(mysql, config, kind);
    if (set_tls(mysql, &config->tls, problem) && log_in(mysql, config, endpoint, problem) &&
        prepare(session, config, kind, problem))
        return true;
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
    for (int i = host == ANY_HOST ? 0 : host; i < end && !session->is_fatal; i++) {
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
