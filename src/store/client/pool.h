/* The pool of connections, all to one writable host. It opens them, keeps them alive, runs tasks on
 * them, and logs what goes wrong with the server. */
#pragma once

#include <uv.h>

#include "base/config.h"
#include "store/client/task.h"

typedef struct ConnectionPool ConnectionPool;

/* Borrows the config until it has stopped. */
ConnectionPool *pool_start(uv_loop_t *loop, const DatabaseConfig *config);

/* Opens and pings what is due. Call it on each turn of the loop, ten times a second or more. */
void pool_step(ConnectionPool *pool);

/* Why waiting is of no use (a wrong schema, too old a server), or NULL. */
const char *pool_fatal_error(const ConnectionPool *pool);

/* Only while no task of the owner's is running. Frees it once the loop has let go. */
void pool_stop(ConnectionPool *pool);

int pool_open_count(const ConnectionPool *pool);
int pool_idle_count(const ConnectionPool *pool);
int pool_task_count(const ConnectionPool *pool);
bool pool_is_up(const ConnectionPool *pool);

/* While it is not up: what the server said, or NULL if it could not be reached. */
const char *pool_refusal(const ConnectionPool *pool);

/* Needs an idle connection. Borrows the task until its `done`, which is never before this returns.
 * Any failure that may be the server's is logged, and has every connection replaced. */
void pool_run(ConnectionPool *pool, Task *task);

/* The same, but it leaves a FAILURE_UNEXPLAINED to the owner, who may then blame the server. */
void pool_try(ConnectionPool *pool, Task *task);
void pool_blame_server(ConnectionPool *pool, const Failure *failure);
