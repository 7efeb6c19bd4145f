/* Accepting a database that is behind its queue's mark. See store/mark.h. It blocks. */
#pragma once

#include "base/config.h"

/* Prints what the database lacks, and returns the exit status. From then on, this database passes
 * the daemons' check, and no other does. It fails while a daemon holds the lease, and can be
 * repeated after any failure. */
int resumption_run(const Config *config, bool is_dry_run);
