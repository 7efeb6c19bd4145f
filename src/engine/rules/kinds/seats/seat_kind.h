/* A hall of seats, as the other rules see it. */
#pragma once

#include "rules/kinds/kind.h"

extern const Kind SEAT_KIND;

/* Refuses an event that has no seats. */
Result seats_check_is_seated(const Event *event);

/* Looks the request's `seats` up, and refuses a name that is no seat's. */
Result seats_find_named(Context *context, Event *event, const Request *request, Numbers *seats);
