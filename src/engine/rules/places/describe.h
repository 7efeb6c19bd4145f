/* Replies that say how an event or a registration stands. They live in the context's arena. */
#pragma once

#include "rules/places/registrations.h"
#include "rules/places/room.h"
#include "rules/result.h"

/* A `full` that says what limit `ask` would pass, and how much room there is. */
Result describe_full(const Room *room, Ask ask);

/* A `full` with `available` alone. */
Result describe_available(const Event *event, const Option *option, const char *message);

Result describe_event(Context *context, Event *event);
Result describe_registration(Context *context, Event *event, const Registration *registration);

/* For a registration that has just joined the line. Its position is known, however long the line
 * is. */
Result describe_newcomer(Context *context, Event *event, const Registration *registration);

/* A `passed_on`, which has the registration's name and nothing else of it. */
Result describe_passed_on(const Event *event, const Registration *registration);

/* Refusals that also describe the registration, except for its user and its data. */
Result describe_refusal(Context *context, const Event *event, const Registration *registration,
                        Status status, const char *message);
Result describe_wrong_state(Context *context, const Event *event, const Registration *registration,
                            const char *message);

Result describe_option_in_use(const Event *event, const Option *option);

/* Sends a notice that describes the registration. */
Outcome describe_in_notice(Context *context, Event *event, const Registration *registration,
                           const char *type);
