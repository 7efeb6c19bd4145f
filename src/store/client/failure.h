/* What a database error means for the work that met it. */
#pragma once

#include <mysql.h>

#include "base/problem.h"

typedef enum {
    FAILURE_LOCKED,    /* It waited too long for a lock. */
    FAILURE_CONFLICT,  /* Trying again is enough: a deadlock, a second writer, arrays refused. */
    FAILURE_DUPLICATE, /* A unique key met a row that was thought absent. */
    FAILURE_DATA,      /* The server refuses one of the rows, and will again. */
    FAILURE_REFUSED,   /* The server refuses the work for now: a full disk, a revoked grant. */
    FAILURE_LOST,      /* The connection is dead or silent, or its server takes no writes. */
} FailureKind;

typedef struct {
    FailureKind kind;
    Problem problem;
} Failure;

/* Several ways lead to finding this out, and the log should see one cause. */
#define READ_ONLY_TEXT "the server is read-only"

/* Describes the handle's last error. */
void failure_read(Failure *failure, MYSQL *mysql);
void failure_read_prepared(Failure *failure, MYSQL_STMT *statement);
