/* The daemon's connections to the database, all to one writable host. It opens them, keeps them
 * alive, runs tasks on them, and logs what goes wrong with the server. */
#pragma once

#include <uv.h>

#include "base/config.h"
#include "store/client/task.h"

typedef struct Database Database;

/* Borrows the config until it has stopped. */
Database *database_start(uv_loop_t *loop, const DatabaseConfig *config);

/* Opens and pings what is due. Call it on each turn of the loop, ten times a second or more. */
void database_advance(Database *database);

/* Why waiting is of no use (a wrong schema, too old a server), or NULL. */
const char *database_fatal_error(const Database *database);

/* Only while no task of the owner's is running. Frees it once the loop has let go. */
void database_stop(Database *database);

int database_open_connections(const Database *database);
int database_idle_connections(const Database *database);
int database_task_count(const Database *database);
bool database_is_up(const Database *database);
bool database_is_galera(const Database *database);

/* While the database is not up: the server's error, or NULL if the server could not be reached. */
const char *database_refusal(const Database *database);

/* Needs an idle connection. Borrows the task until its `done`, which is never before this returns.
 * Any failure that may be the server's is logged, and has every connection replaced. */
void database_submit(Database *database, Task *task);

/* Like database_submit(), except that a FAILURE_UNEXPLAINED is left to the owner. The owner may
 * then blame the server. */
void database_try(Database *database, Task *task);
void database_blame_server(Database *database, const Failure *failure);

/* Continues a task that has set `is_paused`. */
void database_resume(Database *database, Task *task);
