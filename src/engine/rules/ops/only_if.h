/* Checking a request's `only_if`, against a registration or against an event. */
#pragma once

#include "rules/ops/op.h"

/* The message for the first condition that does not hold, or NULL if all of them do. */
const char *only_if_find_failure(Event *event, const OnlyIf *only_if, const RegistrationRow *row);

/* A condition that speaks of an event's past is `unknown_event` where there is no such event. */
Result only_if_check_event(const Event *event, const OnlyIf *only_if);
