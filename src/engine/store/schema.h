/* The schema that the files of sql/ describe, and whether a database has it. The checks block. */
#pragma once

#include <mysql.h>
#include <stdbool.h>

#include "base/embedded.h"
#include "base/problem.h"

/* File n, from 1, makes version n. */
extern const EmbeddedFile MIGRATION_FILES[];
/* One file, with every view as it is today. */
extern const EmbeddedFile VIEW_FILES[];

typedef enum {
    SCHEMA_CURRENT,
    SCHEMA_WRONG,   /* Missing, older or newer. The problem says what to do. */
    SCHEMA_UNKNOWN, /* It could not be read. */
} SchemaState;

/* The version that this build works with. */
int schema_version(void);

/* Gives the database's `version`, 0 if it has none, unless the state is unknown. */
SchemaState schema_read(MYSQL *mysql, int64_t *version, Problem *problem);
SchemaState schema_check(MYSQL *mysql, Problem *problem);

/* Whether the account may read and write every table, and read every view. */
bool schema_try_tables(MYSQL *mysql, Problem *problem);
bool schema_try_views(MYSQL *mysql, Problem *problem);

/* Finds the name after the next `start` in `*sql`, and moves `*sql` past it. */
bool schema_next_name(const char **sql, const char *start, char (*name)[65]);
