/* What `headcount sandbox` does to its private MariaDB, as root. Every call blocks. A
 * SandboxDatabase starts zeroed, and owns its session until sandbox_database_close(). */
#pragma once

#include "store/client/session.h"

typedef struct {
    Session session;
} SandboxDatabase;

/* Makes the database and the account that `config` names. Their names need no quoting. */
bool sandbox_database_create(SandboxDatabase *database, const DatabaseConfig *config,
                             Problem *problem);
void sandbox_database_close(SandboxDatabase *database);

/* Whether the server's clock reaches that far. */
bool sandbox_database_can_advance(SandboxDatabase *database, int64_t by_ms, Problem *problem);

/* Stops the clock that much later than it is, for the account's sessions from now on. */
bool sandbox_database_advance(SandboxDatabase *database, int64_t by_ms, Problem *problem);

/* Whether a daemon has due events, rows to prune, or entries to carry to Redis. */
bool sandbox_database_has_due_work(SandboxDatabase *database, bool *has_work, Problem *problem);

/* Empties headcount's tables, and lets the clock run again. No daemon may be running. */
bool sandbox_database_reset(SandboxDatabase *database, Problem *problem);
