/* The one way in which a registration changes. It keeps the tallies, the user's totals, the line,
 * codes and seats in step, and records the change. It checks no limit. */
#pragma once

#include "rules/kinds/codes/codes.h"

/* The rows that moving or describing it will need. */
bool transition_need(Context *context, Event *event, const Registration *registration);

/* `next` is a changed copy of its row. If that comes to the same, nothing is recorded. */
Outcome transition_apply(Context *context, Event *event, Registration *registration,
                    RegistrationRow next, CodeFate fate);

Outcome transition_to(Context *context, Event *event, Registration *registration, State state);
