/* Ending holds. A timer says "at this time, look at that run of registrations"; one serves all the
 * holds that a batch made, and is left alone when they are confirmed or extended. */
#pragma once

#include "rules/batch.h"

/* Wants the timers that are due, and in the next round their holds. */
void expiry_plan(Event *event);

/* Ends the loaded holds. Returns false if more are due than this transaction has room for. */
bool expiry_run(Event *event);

/* Once all is decided: makes timers for the holds that were made or extended. */
void expiry_set_timers(Event *event);
