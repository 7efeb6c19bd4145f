/* Serving the line: walk it from the oldest, and promote each that fits. In strict order, the
 * oldest of each set of options that does not fit sets places aside, which nobody behind it can
 * take, new requests included. */
#pragma once

#include "rules/places/registrations.h"
#include "rules/result.h"

/* Promotes all who fit. If it stops for rows or for the budget, call it again: it starts from the
 * oldest, with the same result. */
Outcome waitlist_serve(Context *context, Event *event);

/* Whether one who finds no room may join the line now. */
bool waitlist_is_open(const Context *context, const Event *event);

/* For a waiter who has just joined a served line. The newcomer is last in the walk, so what was set
 * aside for the others stands. There is no undoing it. */
void waitlist_note_newcomer(Context *context, Event *event, const Registration *waiter);

/* Grants a waiter, an entry or a wish what it asks for, and sends the notice. */
Result waitlist_promote(Context *context, Event *event, Registration *registration,
                        bool out_of_turn);
