/* Recounting events from their rows, with the same query and rules as the `recount` setting. It
 * blocks. Looking takes no lock; only an event that has to be repaired is locked, and then alone.
 */
#pragma once

#include "base/config.h"

/* Checks one event, or with NULL all. Prints each difference, and returns the exit status. */
int audit_run(const DatabaseConfig *config, const char *event, bool repairs);
