/* Finding out which rights an account lacks, with statements that cannot change anything. Trying
 * is more exact than reading the grants, which can come from roles and wildcards. It blocks. */
#pragma once

#include <mysql.h>
#include <stdbool.h>

#include "base/problem.h"

typedef enum {
    RIGHT_SELECT = 1 << 0,
    RIGHT_INSERT = 1 << 1,
    RIGHT_UPDATE = 1 << 2,
    RIGHT_DELETE = 1 << 3,
    RIGHT_CREATE = 1 << 4,
    RIGHT_ALTER = 1 << 5,
    RIGHT_CREATE_VIEW = 1 << 6,
    RIGHT_DROP = 1 << 7,
} Right;

typedef unsigned Rights;

/* Both add to `missing` those of `wanted` that the account lacks. For a table, `wanted` may have
 * only the rights to read and write rows. */
void rights_try_database(MYSQL *mysql, Rights wanted, Rights *missing);
void rights_try_table(MYSQL *mysql, const char *table, Rights wanted, Rights *missing);

/* Fails with the GRANT that would mend it, unless nothing is missing. */
bool rights_report(MYSQL *mysql, Rights missing, Problem *problem);
