/* The pool of connections, all to one writable host. It opens them, keeps them alive, runs tasks on
 * them, and logs what goes wrong with the server. */
#pragma once

#include <uv.h>

#include "base/config.h"
#include "store/client/task.h"

typedef struct ConnectionPool ConnectionPool;

/* Borrows the config until it has stopped. */
ConnectionPool *pool_start(uv_loop_t *loop, const DatabaseConfig *config);

/* Opens and pings what is due. Call it on every turn of the loop, and ten times a second or more.
 */
void pool_step(ConnectionPool *pool);

/* Why waiting is of no use (a wrong schema, too old a server), or NULL. */
const char *pool_fatal_error(const ConnectionPool *pool);

/* Only while no task of the owner's is running. Frees it once the loop has let go. */
void pool_stop(ConnectionPool *pool);

int pool_open_count(const ConnectionPool *pool);
int pool_idle_count(const ConnectionPool *pool);
bool pool_is_up(const ConnectionPool *pool);

/* Needs an idle connection. Borrows the task until its `done`, which is never before this returns.
 */
void pool_run(ConnectionPool *pool, Task *task);
