/* Work for the database: one set of statements after another. A task does no I/O, so the same one
 * runs on the daemon's non-blocking connections and on a command's blocking one. */
#pragma once

#include "store/client/failure.h"
#include "store/sql/statements.h"

typedef struct Task Task;
struct Task {
    /* Adds the next statements to an empty set, or leaves it empty to end the task. */
    void (*next)(Task *task, Statements *statements);
    /* Only in the daemon. `failure` is NULL on success; otherwise the task was rolled back, unless
     * the answer to its COMMIT was lost. It may free the task. */
    void (*done)(Task *task, const Failure *failure);
    void *owner;
    /* Only in the daemon, and optional: work to do while the server runs the statements. */
    void (*meanwhile)(Task *task);
    /* Only in the daemon. `next` sets this, and adds no statement, to keep its connection until
     * database_resume(). That must come within SESSION_IDLE_LIMIT_SECONDS. */
    bool is_paused;
    /* Only in the daemon. A task that only reads, and comes again and again, sets this. It would
     * otherwise put off for ever the ping that notices a server which has become read-only. */
    bool counts_as_idle;
};

/* Blocks until the task has ended. Rolls back if it fails. */
bool task_execute_blocking(Task *task, MYSQL *mysql, Failure *failure);
