#include "store/schema.h"

#include <mysqld_error.h>
#include <stdio.h>

#include "store/client/query.h"
#include "store/rights.h"

int schema_version(void)
{
    int count = 0;
    while (MIGRATION_FILES[count].name)
        count++;
    return count;
}

SchemaState schema_read(MYSQL *mysql, int64_t *version, Problem *problem)
{
    if (!query_number(mysql, "SELECT MAX(version) FROM headcount_schema", version, problem) &&
        mysql_errno(mysql) != ER_NO_SUCH_TABLE)
        return SCHEMA_UNKNOWN;
    if (*version == schema_version())
        return SCHEMA_CURRENT;
    if (!*version)
        problem_set(problem, "the schema is missing or incomplete: run \"headcount migrate\"");
    else if (*version > schema_version())
        problem_set(problem,
                    "the schema is version %d, newer than this headcount's %d: upgrade headcount",
                    (int)*version, schema_version());
    else
        problem_set(problem,
                    "the schema is version %d, older than this headcount's %d: run \"headcount "
                    "migrate\"",
                    (int)*version, schema_version());
    return SCHEMA_WRONG;
}

SchemaState schema_check(MYSQL *mysql, Problem *problem)
{
    int64_t version;
    return schema_read(mysql, &version, problem);
}

bool schema_next_name(const char **sql, const char *start, char (*name)[65])
{
    const char *found = strstr(*sql, start);
    if (!found)
        return false;
    found += strlen(start);
    *sql = found + strcspn(found, " \n;");
    snprintf(*name, sizeof *name, "%.*s", (int)(*sql - found), found);
    return true;
}

/* `sql` is the rest of `file`. */
static bool is_dropped_later(const char *table, const EmbeddedFile *file, const char *sql)
{
    char dropped[65];
    for (; file->name; sql = (++file)->text)
        while (schema_next_name(&sql, "DROP TABLE IF EXISTS ", &dropped))
            if (strcmp(dropped, table) == 0)
                return true;
    return false;
}

/* One table at a time, because that is how some accounts are granted them. */
bool schema_try_tables(MYSQL *mysql, Problem *problem)
{
    const Rights wanted = RIGHT_SELECT | RIGHT_INSERT | RIGHT_UPDATE | RIGHT_DELETE;
    Rights missing = 0;
    char table[65];
    for (const EmbeddedFile *file = MIGRATION_FILES; file->name; file++) {
        const char *sql = file->text;
        while (schema_next_name(&sql, "CREATE TABLE IF NOT EXISTS ", &table))
            if (!is_dropped_later(table, file, sql))
                rights_try_table(mysql, table, wanted, &missing);
    }
    return rights_report(mysql, missing, problem);
}

/* A view whose maker's account is gone says "Access denied", as if the reader were at fault. */
bool schema_try_views(MYSQL *mysql, Problem *problem)
{
    char view[65];
    for (const char *sql = VIEW_FILES->text; schema_next_name(&sql, " VIEW ", &view);) {
        char select[128];
        Problem cause;
        snprintf(select, sizeof select, "SELECT * FROM %s LIMIT 0", view);
        if (!query_execute(mysql, select, &cause))
            return problem_set(problem,
                               "cannot read the view %s: %s. If it is missing, or the account that "
                               "made it is, run \"headcount migrate\"",
                               view, cause.text);
    }
    return true;
}
