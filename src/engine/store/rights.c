#include "store/rights.h"

#include <mysqld_error.h>

#include "base/memory.h"
#include "store/client/query.h"

/* No table has this name, so trying a right on it shows whether the account has that right on the
 * whole database. */
#define ABSENT_TABLE "headcount_absent"

/* In the order of Right. Each statement is faulty on purpose, so it changes nothing. The server
 * checks the right before it finds the fault. */
static const struct {
    const char *name;
    const char *before_table;
    const char *after_table;
} RIGHTS[] = {
    {"SELECT", "SELECT absent FROM", ""},
    {"INSERT", "INSERT INTO", "(absent) VALUES (0)"},
    {"UPDATE", "UPDATE", "SET absent=0"},
    {"DELETE", "DELETE FROM", "WHERE absent"},
    {"CREATE", "CREATE TABLE", "(twice INT, twice INT)"},
    {"ALTER", "ALTER TABLE", "ADD COLUMN twice INT, ADD COLUMN twice INT"},
    {"CREATE VIEW", "CREATE VIEW", "AS SELECT absent"},
    {"DROP", "DROP VIEW", ""},
};

void rights_try_table(MYSQL *mysql, const char *table, Rights wanted, Rights *missing)
{
    Buffer sql = {0};
    for (size_t i = 0; i < COUNT_OF(RIGHTS); i++) {
        if (!(wanted & (1U << i)))
            continue;
        Problem expected;
        buffer_clear(&sql);
        buffer_format(&sql, "%s %s %s", RIGHTS[i].before_table, table, RIGHTS[i].after_table);
        query_execute(mysql, buffer_text(&sql), &expected);
        if (mysql_errno(mysql) == ER_TABLEACCESS_DENIED_ERROR)
            *missing |= 1U << i;
    }
    buffer_free(&sql);
}

void rights_try_database(MYSQL *mysql, Rights wanted, Rights *missing)
{
    rights_try_table(mysql, ABSENT_TABLE, wanted, missing);
}

static void add_identifier(Buffer *sql, const char *name, size_t length)
{
    buffer_add_char(sql, '`');
    for (size_t i = 0; i < length; i++) {
        if (name[i] == '`')
            buffer_add_char(sql, '`');
        buffer_add_char(sql, name[i]);
    }
    buffer_add_char(sql, '`');
}

/* Adds the end of a GRANT. The row has the database's name, and the account as user@host. */
static bool add_grantee(char *const *values, void *grant, Problem *problem)
{
    const char *at = strrchr(values[1], '@');
    if (!values[0] || !at)
        return problem_set(problem, "access denied");
    buffer_add(grant, " ON ");
    add_identifier(grant, values[0], strlen(values[0]));
    buffer_add(grant, ".* TO ");
    add_identifier(grant, values[1], (size_t)(at - values[1]));
    buffer_add_char(grant, '@');
    add_identifier(grant, at + 1, strlen(at + 1));
    return true;
}

bool rights_report(MYSQL *mysql, Rights missing, Problem *problem)
{
    if (!missing)
        return true;
    Buffer grant = {0};
    for (size_t i = 0; i < COUNT_OF(RIGHTS); i++)
        if (missing & (1U << i))
            buffer_format(&grant, "%s %s", grant.length ? "," : "GRANT", RIGHTS[i].name);
    if (query_rows(mysql, "SELECT DATABASE(), CURRENT_USER()", add_grantee, &grant, problem))
        problem_set(problem, "access denied. Use another account, or give this one: %s;",
                    buffer_text(&grant));
    buffer_free(&grant);
    return false;
}
