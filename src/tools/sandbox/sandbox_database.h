/* What `headcount sandbox` does to its private MariaDB, as root. Every call blocks. */
#pragma once

#include "store/client/session.h"

/* Opens the session, which the caller closes, and makes the database and the account that `config`
 * names. Their names need no quoting. */
bool sandbox_database_create(Session *database, const DatabaseConfig *config, Problem *problem);

/* Whether the server's clock reaches that far. */
bool sandbox_database_can_advance(Session *database, int64_t by_ms, Problem *problem);

/* Stops the clock that much later than it is, for the account's sessions from now on. */
bool sandbox_database_advance(Session *database, int64_t by_ms, Problem *problem);

/* Whether a daemon has due events, rows to prune, or entries to carry to Redis. */
bool sandbox_database_has_due_work(Session *database, bool *has_work, Problem *problem);

/* Empties headcount's tables, and lets the clock run again. No daemon may be running. */
bool sandbox_database_reset(Session *database, Problem *problem);
