/* Taking new places: register and hold, and a redeem of a code that has not gone out. */
#pragma once

#include "rules/ops/op.h"
#include "rules/places/grant.h"

/* With a `code`, the request takes that very one. */
Rule register_take_places;

/* Fills in the places that the request asks for, and checks that they make sense for this event. */
Result register_draft(Context *context, Event *event, const Request *request, Grant *grant);
