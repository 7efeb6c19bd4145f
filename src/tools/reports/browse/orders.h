/* Finding orders by their names. The daemon's `get_order` tells the rest. */
#pragma once

#include "reports/browse/reading.h"

/* Adds a page of the orders whose names start with `search`. */
void browse_orders(Reading *reading);
