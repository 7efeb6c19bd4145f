/* Ending holds at their time. One timer serves all the holds that a batch made. */
#pragma once

#include "rules/needs.h"

/* Ends those that are due, in order of their time and then of age. */
Outcome holds_expire(Context *context, Event *event);

/* Once all is decided: writes timers for the holds that were made or extended. */
void holds_write(Context *context, Event *event);
