#include "store/schema.h"

#include <mysqld_error.h>

#include "base/buffer.h"
#include "base/embedded.h"
#include "store/client/session.h"
#include "store/sql/text.h"

/* File n, from 1, makes version n. */
extern const EmbeddedFile MIGRATION_FILES[];

#define LOCK_NAME "LEFT(CONCAT('headcount_migrate.',DATABASE()),64)"

int schema_version(void)
{
    int count = 0;
    while (MIGRATION_FILES[count].name)
        count++;
    return count;
}

static bool read_version(MYSQL *mysql, int64_t *version, Problem *problem)
{
    return session_ask_number(mysql, "SELECT MAX(version) FROM headcount_schema", version,
                              problem) ||
           mysql_errno(mysql) == ER_NO_SUCH_TABLE;
}

static bool check_not_newer(int64_t version, Problem *problem)
{
    return version <= schema_version() ||
           problem_set(
               problem,
               "the schema is version %d, newer than this headcount's %d: upgrade headcount",
               (int)version, schema_version());
}

SchemaState schema_check(MYSQL *mysql, Problem *problem)
{
    int64_t version;
    if (!read_version(mysql, &version, problem))
        return SCHEMA_UNKNOWN;
    if (version == schema_version())
        return SCHEMA_CURRENT;
    if (!version)
        problem_set(problem, "the schema is missing or incomplete: run \"headcount migrate\"");
    else if (check_not_newer(version, problem))
        problem_set(problem,
                    "the schema is version %d, older than this headcount's %d: run \"headcount "
                    "migrate\"",
                    (int)version, schema_version());
    return SCHEMA_WRONG;
}

/* The version is recorded last, so a file that was cut short runs again from its start. */
static bool apply(MYSQL *mysql, int version, Problem *problem)
{
    Buffer sql = {0};
    bool ok = true;
    const char *rest = MIGRATION_FILES[version - 1].text;
    for (const char *end; ok && (end = strstr(rest, ";\n")); rest = end + 2) {
        buffer_add_bytes(&sql, rest, (size_t)(end - rest));
        ok = session_run(mysql, buffer_text(&sql), problem);
        buffer_clear(&sql);
    }
    sql_add(&sql, "INSERT INTO headcount_schema (version) VALUES (?i)", version);
    ok = ok && session_run(mysql, buffer_text(&sql), problem);
    buffer_free(&sql);
    return ok;
}

static bool apply_missing(MYSQL *mysql, void (*applied)(const char *name), Problem *problem)
{
    int64_t version;
    if (!read_version(mysql, &version, problem) || !check_not_newer(version, problem))
        return false;
    if (!version &&
        !session_run(
            mysql,
            "CREATE TABLE IF NOT EXISTS headcount_schema (version INT NOT NULL PRIMARY KEY)"
            " ENGINE=InnoDB",
            problem))
        return false;
    for (int next = (int)version + 1; next <= schema_version(); next++) {
        if (!apply(mysql, next, problem))
            return false;
        applied(MIGRATION_FILES[next - 1].name);
    }
    return true;
}

bool schema_migrate(MYSQL *mysql, void (*applied)(const char *name), Problem *problem)
{
    int64_t has_lock;
    if (!session_ask_number(mysql, "SELECT GET_LOCK(" LOCK_NAME ",300)", &has_lock, problem))
        return false;
    if (!has_lock)
        return problem_set(problem, "another migration is still running after 5 minutes");
    Problem ignored;
    bool ok = apply_missing(mysql, applied, problem);
    session_run(mysql, "DO RELEASE_LOCK(" LOCK_NAME ")", &ignored);
    return ok;
}
