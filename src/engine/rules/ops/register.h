/* Taking new places: register and hold, and a redeem of a code that has not gone out. */
#pragma once

#include "rules/ops/op.h"

/* With a `code`, the request takes that very one. */
Rule register_take_places;
