#include "sandbox/sandbox_database.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/clock.h"
#include "store/client/query.h"
#include "store/sql/text.h"
#include "store/sweep.h"

/* MariaDB before 11.5 counts seconds in 31 bits. This is the start of 2038. */
#define LATEST_TIME_MS INT64_C(2145916800000)

/* The longest that MariaDB allows, since a sandbox may stand idle for days. */
#define IDLE_LIMIT_SECONDS "31536000"

static bool execute_each(MYSQL *mysql, Buffer *lines, Problem *problem)
{
    char *rest = buffer_text(lines);
    bool ok = true;
    for (const char *sql; ok && (sql = strsep(&rest, "\n"));)
        ok = query_execute(mysql, sql, problem);
    buffer_free(lines);
    return ok;
}

bool sandbox_database_create(Session *database, const DatabaseConfig *config, Problem *problem)
{
    DatabaseConfig root = *config;
    root.user = "root";
    root.name = "mysql";
    if (!session_open(database, &root, SESSION_WRITER, ANY_HOST, problem))
        return false;
    Buffer sql = {0};
    buffer_format(&sql,
                  "SET wait_timeout=" IDLE_LIMIT_SECONDS "\nCREATE DATABASE %s\nUSE %s\n"
                  "GRANT ALL ON * TO %s@localhost IDENTIFIED BY ''",
                  config->name, config->name, config->user);
    return execute_each(database->mysql, &sql, problem);
}

static bool read_clock(Session *database, int64_t *now_ms, Problem *problem)
{
    return query_number(database->mysql, "SELECT " SQL_NOW_MS, now_ms, problem);
}

bool sandbox_database_can_advance(Session *database, int64_t by_ms, Problem *problem)
{
    int64_t now_ms;
    return read_clock(database, &now_ms, problem) &&
           (now_ms + by_ms < LATEST_TIME_MS ||
            problem_set(problem, "MariaDB's clock cannot be moved past the year 2037"));
}

/* init_connect sets the clock of new sessions, but not root's, so this session sets its clock too.
 */
static bool set_clock(Session *database, const char *value, Problem *problem)
{
    Buffer sql = {0};
    buffer_format(&sql, "SET timestamp=%s\nSET GLOBAL init_connect='SET timestamp=%s'", value,
                  value);
    return execute_each(database->mysql, &sql, problem);
}

bool sandbox_database_advance(Session *database, int64_t by_ms, Problem *problem)
{
    int64_t now_ms;
    if (!read_clock(database, &now_ms, problem))
        return false;
    now_ms += by_ms;
    /* MariaDB reads the time as a double, which may round down. An extra tenth of a millisecond
     * keeps it from landing in the millisecond before. */
    char seconds[32];
    snprintf(seconds, sizeof seconds, "%" PRId64 ".%03" PRId64 "1", now_ms / SECOND_MS,
             now_ms % SECOND_MS);
    return set_clock(database, seconds, problem);
}

bool sandbox_database_has_due_work(Session *database, bool *has_work, Problem *problem)
{
    Buffer sql = {0};
    buffer_add(&sql, "SELECT EXISTS(SELECT 1 FROM headcount_outbox)"
                     " OR EXISTS(SELECT 1 FROM headcount_feed) OR ");
    sweep_add_has_work(&sql);
    int64_t found = 0;
    bool ok = query_number(database->mysql, buffer_text(&sql), &found, problem);
    buffer_free(&sql);
    *has_work = found;
    return ok;
}

/* Not TRUNCATE, which is slower, and waits for an application's open transaction on a view. */
static bool add_delete(char *const *values, void *sql, Problem *problem)
{
    (void)problem;
    buffer_format(sql, "DELETE FROM %s\n", values[0]);
    return true;
}

bool sandbox_database_reset(Session *database, Problem *problem)
{
    MYSQL *mysql = database->mysql;
    Buffer sql = {0};
    buffer_add(&sql, "BEGIN\n");
    if (!query_rows(mysql,
                    "SELECT table_name FROM information_schema.tables WHERE table_schema=DATABASE()"
                    " AND table_type='BASE TABLE' AND table_name RLIKE '^headcount_[a-z_]+$'"
                    " AND table_name<>'headcount_schema'",
                    add_delete, &sql, problem)) {
        buffer_free(&sql);
        return false;
    }
    buffer_add(&sql, "COMMIT");
    return execute_each(mysql, &sql, problem) && set_clock(database, "DEFAULT", problem);
}
