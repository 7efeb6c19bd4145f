/* The migrations in sql/, which are built into the binary. Both calls block. */
#pragma once

#include <mysql.h>
#include <stdbool.h>

#include "base/problem.h"

typedef enum {
    SCHEMA_CURRENT,
    SCHEMA_WRONG,   /* Missing, older or newer. The problem says what to do. */
    SCHEMA_UNKNOWN, /* It could not be read. */
} SchemaState;

SchemaState schema_check(MYSQL *mysql, Problem *problem);

/* The version that this build works with. */
int schema_version(void);

/* Applies what is missing, and tells `applied` the name of each file. Safe to repeat, to interrupt
 * and to run twice at once. */
bool schema_migrate(MYSQL *mysql, void (*applied)(const char *name), Problem *problem);
