/* The pool of connections, all to one writable host. It opens them, keeps them alive, runs tasks on
 * them, and logs what goes wrong with the server. */
#pragma once

#include <uv.h>

#include "base/config.h"
#include "store/client/task.h"

typedef struct Database Database;

/* Borrows the config until it has stopped. */
Database *database_start(uv_loop_t *loop, const DatabaseConfig *config);

/* Opens and pings what is due. Call it on every turn of the loop, and ten times a second or more.
 */
void database_step(Database *database);

/* Why waiting is of no use (a wrong schema, too old a server), or NULL. */
const char *database_hopeless(const Database *database);

/* Only while no task of the owner's is running. Frees it once the loop has let go. */
void database_stop(Database *database);

int database_open_count(const Database *database);
int database_idle_count(const Database *database);
bool database_is_up(const Database *database);

/* Needs an idle connection. Borrows the task until its `done`, which is never before this returns.
 */
void database_run(Database *database, Task *task);
