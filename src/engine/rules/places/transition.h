/* The one way in which a registration changes. It keeps the tallies, the user's totals, the line,
 * the event's items and a part's order in step, and records the change. It checks no limit: grant.h
 * does that. */
#pragma once

#include "rules/places/registrations.h"

typedef enum {
    TRANSITION_REUSES = 1,     /* The items that it gives up go out again. */
    TRANSITION_SKIPS_LINE = 2, /* It may take places that are set aside. */
} TransitionFlag;

/* `next` is a changed copy of the registration's row. If it equals the row, nothing is recorded. */
Outcome transition_apply(Context *context, Event *event, Registration *registration,
                         RegistrationRow next, unsigned flags);

Outcome transition_to(Context *context, Event *event, Registration *registration, State state);

/* Asks ahead for the rows that cancelling this registration will need. */
bool transition_need_for_cancelling(Context *context, Event *event, const RegistrationRow *row);
