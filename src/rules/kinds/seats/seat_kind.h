/* A hall of seats, as the other rules see it. */
#pragma once

#include "rules/kinds/kind.h"

extern const Kind SEAT_KIND;

/* For the hall's own ops: looks the request's `seats` up, which must exist. */
Result seats_find_named(Context *context, Event *event, const Request *request, Numbers *seats);
