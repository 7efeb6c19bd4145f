/* Serving the waitlist: walk the waiters, oldest first, and promote each that fits. In strict
 * order, the oldest of each set of options that does not fit sets places aside, which nobody
 * behind it can take, new requests included. */
#pragma once

#include "rules/batch.h"

/* Returns false if it wants rows, or the transaction has no room for more promotions. Starting
 * over later gives the same result as going on would. */
bool waitlist_serve(Event *event);

/* For one that has just joined a served waitlist. It is last in the walk, so the rest stands. */
void waitlist_note_newcomer(const Registration *registration);
