/* When places may be taken or changed: the sale window, a lottery's draw, and the event's end. */
#pragma once

#include "rules/places/registrations.h"
#include "rules/result.h"

/* Checks that the times allow `row` to become `next` now. */
Result sale_times_check(Context *context, Event *event, const RegistrationRow *row,
                        const RegistrationRow *next, int64_t overrides);

/* The event's field `sale`: how its own window and its lottery stand for a new request. */
const char *sale_times_state(const Context *context, const Event *event);
