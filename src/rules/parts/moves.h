/* The one way in which a registration changes. It keeps the tallies, the user's totals, the line,
 * codes and seats in step, and records the change. It checks no limit. */
#pragma once

#include "rules/parts/codes.h"

/* The rows that moving or describing it will need. */
bool moves_need(Context *context, Event *event, const Registration *registration);

/* `next` is a changed copy of its row. If that comes to the same, nothing is recorded. */
Outcome moves_apply(Context *context, Event *event, Registration *registration,
                    RegistrationRow next, CodeFate fate);

Outcome moves_to(Context *context, Event *event, Registration *registration, State state);

/* Makes a row held, for at least `seconds` from now, if it asked for a hold; else confirmed. */
void moves_grant(const Context *context, RegistrationRow *row, int64_t seconds);

/* Puts a row at the back of the line. */
void moves_take_turn(Context *context, Event *event, RegistrationRow *row);
