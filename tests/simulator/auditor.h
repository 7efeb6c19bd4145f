/* Checks an event's stored rows against each other. It calls nothing in rules/, and takes only the
 * rows' types from there. Each check gives what is wrong, or NULL. */
#pragma once

#include "memory_store.h"

/* Tallies, the line, timers, names, codes, seats and users' totals. */
const char *audit_rows(const StoredEvent *event);

/* That whatever rose since `before`, a list of RegistrationRow, is within its limit. A transaction
 * may lower a limit after using it, so this holds only for one request at a time. */
const char *audit_limits(const StoredEvent *event, List before, bool limits_users);
