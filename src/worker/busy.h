/* When requests behind somebody else's lock are told `busy`: after 10 s, or as soon as they would
 * crowd the other events out of the claim window. */
#pragma once

#include "worker/context.h"

/* For a line whose try has just failed on the lock, and which is about to be given back. */
void busy_after_try(WorkerContext *context, EventQueue *line);

/* Call it on every turn of the loop. */
void busy_if_piling_up(WorkerContext *context);
