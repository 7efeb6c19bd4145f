/* DDL commits on its own, so a file can be cut short anywhere, and then runs again from its start.
 *
 * A second session inserts the file's version before the file runs, and commits it afterwards. So
 * the version only shows once it is true, and another migration's insert waits for it. That serves
 * as the lock, since some Galera servers refuse GET_LOCK. */
#include "admin/migration.h"

#include <mysqld_error.h>
#include <stdio.h>

#include "base/memory.h"
#include "store/client/query.h"
#include "store/client/session.h"
#include "store/rights.h"
#include "store/schema.h"
#include "store/sql/text.h"

#define VIEW_RIGHTS (RIGHT_SELECT | RIGHT_CREATE_VIEW | RIGHT_DROP)
#define ALL_RIGHTS (VIEW_RIGHTS | RIGHT_INSERT | RIGHT_UPDATE | RIGHT_CREATE | RIGHT_ALTER)

/* Migrations that run at once can deadlock each other. */
#define MOST_ATTEMPTS 20

typedef struct {
    Session changer;
    Session recorder;
    void (*applied)(const char *name);
} Migration;

/* Takes the next statement off `*rest`, without the comments before it. */
static bool next_statement(const char **rest, Buffer *statement)
{
    const char *start = *rest;
    while (*start == '\n' || text_starts_with(start, "--"))
        start = *start == '\n' ? start + 1 : strchrnul(start, '\n');
    const char *end = strstr(start, ";\n");
    if (!end)
        return false;
    buffer_clear(statement);
    buffer_add_bytes(statement, start, (size_t)(end - start));
    *rest = end + 1;
    return true;
}

/* MySQL has no ADD COLUMN IF NOT EXISTS. An ALTER TABLE takes effect whole, so it is done if all
 * its columns exist. If only some do, they are somebody else's. */
static bool is_altered(MYSQL *mysql, const char *statement)
{
    char table[65], column[65];
    if (!schema_next_name(&statement, "ALTER TABLE ", &table))
        return false;
    Buffer sql = {0};
    buffer_add(&sql, "SELECT 1");
    while (schema_next_name(&statement, "ADD COLUMN ", &column))
        buffer_format(&sql, ",%s", column);
    buffer_format(&sql, " FROM %s LIMIT 0", table);
    Problem ignored;
    bool has_columns = query_execute(mysql, buffer_text(&sql), &ignored);
    buffer_free(&sql);
    return has_columns;
}

static bool execute_statement(MYSQL *mysql, const char *statement, Problem *problem)
{
    Problem cause;
    int attempts = 0;
    while (!query_execute(mysql, statement, &cause)) {
        unsigned error = mysql_errno(mysql);
        if (error == ER_DUP_FIELDNAME && is_altered(mysql, statement))
            return true;
        /* An interrupted run has dropped the column or key already. Passing over the statement is
         * safe, because the migrations drop only one thing in each. */
        if (error == ER_CANT_DROP_FIELD_OR_KEY)
            return true;
        if (error == ER_LOCK_WAIT_TIMEOUT)
            return problem_set(problem, "another session's open transaction is using headcount's "
                                        "tables or views: end it, and migrate again");
        if (error != ER_LOCK_DEADLOCK || ++attempts == MOST_ATTEMPTS)
            return problem_set(problem, "%.*s: %s", (int)strcspn(statement, "\n"), statement,
                               cause.text);
    }
    return true;
}

/* Skips the views in the first migration, because sql/views.sql replaces them. */
static bool execute_file(MYSQL *mysql, const EmbeddedFile *file, Problem *problem)
{
    Buffer statement = {0};
    bool ok = true;
    for (const char *rest = file->text; ok && next_statement(&rest, &statement);)
        if (file == VIEW_FILES ||
            !text_starts_with(buffer_text(&statement), "CREATE OR REPLACE VIEW"))
            ok = execute_statement(mysql, buffer_text(&statement), problem);
    buffer_free(&statement);
    return ok;
}

typedef enum {
    CLAIM_OURS,
    CLAIM_ALREADY_APPLIED,
    CLAIM_FAILED
} Claim;

static Claim claim_version(MYSQL *recorder, int version, Problem *problem)
{
    char insert[64];
    snprintf(insert, sizeof insert, "INSERT INTO headcount_schema (version) VALUES (%d)", version);
    for (int attempts = 0; attempts < MOST_ATTEMPTS; attempts++) {
        if (query_execute(recorder, "BEGIN", problem) && query_execute(recorder, insert, problem))
            return CLAIM_OURS;
        if (mysql_errno(recorder) != ER_LOCK_DEADLOCK)
            break;
    }
    if (mysql_errno(recorder) == ER_LOCK_WAIT_TIMEOUT)
        problem_set(problem, "another migration is still running after 5 minutes");
    return mysql_errno(recorder) == ER_DUP_ENTRY ? CLAIM_ALREADY_APPLIED : CLAIM_FAILED;
}

/* The views come before the last version shows, so that no daemon starts with older ones. */
static bool apply_version(Migration *migration, int version, Problem *problem)
{
    MYSQL *changer = migration->changer.mysql, *recorder = migration->recorder.mysql;
    const EmbeddedFile *file = &MIGRATION_FILES[version - 1];
    Claim claim = claim_version(recorder, version, problem);
    if (claim != CLAIM_OURS)
        return claim == CLAIM_ALREADY_APPLIED && query_execute(recorder, "ROLLBACK", problem);
    if (!execute_file(changer, file, problem) ||
        (version == schema_version() && !execute_file(changer, VIEW_FILES, problem)) ||
        !query_execute(recorder, "COMMIT", problem))
        return false;
    migration->applied(file->name);
    return true;
}

static bool apply_versions_after(Migration *migration, int version, Problem *problem)
{
    bool ok =
        query_execute(migration->recorder.mysql, "SET innodb_lock_wait_timeout=300", problem) &&
        (version || execute_statement(migration->changer.mysql,
                                      "CREATE TABLE IF NOT EXISTS headcount_schema"
                                      " (version INT NOT NULL PRIMARY KEY) ENGINE=InnoDB",
                                      problem));
    while (ok && version < schema_version())
        ok = apply_version(migration, ++version, problem);
    return ok;
}

/* A deployment may run `migrate` each time with the daemon's account. That is no failure while
 * there is nothing to mend. */
static bool rebuild_views(MYSQL *mysql, Problem *problem)
{
    Rights missing = 0;
    rights_try_database(mysql, VIEW_RIGHTS, &missing);
    if (!missing)
        return execute_file(mysql, VIEW_FILES, problem);
    return schema_try_views(mysql, problem) || rights_report(mysql, missing, problem);
}

static bool migrate(Migration *migration, const DatabaseConfig *config, Problem *problem)
{
    MYSQL *mysql = migration->changer.mysql;
    int64_t version;
    SchemaState state = schema_read(mysql, &version, problem);
    if (state == SCHEMA_CURRENT)
        return rebuild_views(mysql, problem);
    if (version > schema_version())
        return false;
    Rights missing = 0;
    rights_try_database(mysql, ALL_RIGHTS, &missing);
    return rights_report(mysql, missing, problem) && state != SCHEMA_UNKNOWN &&
           session_open(&migration->recorder, config, SESSION_WRITER, migration->changer.host,
                        problem) &&
           apply_versions_after(migration, (int)MAX_OF(version, 0), problem);
}

bool migration_apply(const DatabaseConfig *config, void (*applied)(const char *name),
                     Problem *problem)
{
    Migration migration = {.applied = applied};
    bool ok = session_open(&migration.changer, config, SESSION_WRITER, ANY_HOST, problem) &&
              migrate(&migration, config, problem);
    mysql_close(migration.recorder.mysql);
    mysql_close(migration.changer.mysql);
    return ok;
}
