/* A hall of seats, as the other rules see it. */
#pragma once

#include "rules/kinds/kind.h"

extern const Kind SEAT_KIND;

/* For the hall's own ops. The second looks the request's `seats` up, which must exist. */
Result seats_check_is_seated(const Event *event);
Result seats_find_named(Context *context, Event *event, const Request *request, Numbers *seats);
