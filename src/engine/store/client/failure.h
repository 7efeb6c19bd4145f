/* What a database error means for the work that met it. */
#pragma once

#include <mysql.h>
#include <stdbool.h>

#include "base/problem.h"

/* In order, from the least to the most likely to be the server's fault. */
typedef enum {
    FAILURE_LOCKED,      /* It waited too long for a lock. */
    FAILURE_CONFLICT,    /* Trying again is enough: a deadlock, a second writer, arrays refused. */
    FAILURE_DUPLICATE,   /* A unique key met a row that was thought absent. */
    FAILURE_DATA,        /* The server refuses one of the rows, and will again. */
    FAILURE_UNEXPLAINED, /* A row's fault or the server's: a trigger can raise any error. */
    FAILURE_REFUSED,     /* The server refuses the work for now: a full disk, a revoked grant. */
    FAILURE_LOST,        /* The connection is dead or silent, or its server takes no writes. */
} FailureKind;

typedef struct {
    FailureKind kind;
    Problem problem;
} Failure;

#define SILENT_TEXT "no answer in"
#define CLOSED_TEXT "the server closed the connection"

/* Several checks can find a read-only server. They share this text, so that the log shows one
 * cause. */
#define READ_ONLY_TEXT "the server is read-only"

/* Describes the handle's last error. */
void failure_read(Failure *failure, MYSQL *mysql);
void failure_read_prepared(Failure *failure, MYSQL_STMT *statement);

/* Whether a failure's text tells of a server that gave no answer at all. */
bool failure_means_unreachable(const char *text);
