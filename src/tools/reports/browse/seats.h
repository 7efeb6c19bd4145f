/* What the console shows of a hall. Each adds members to the reading's object, and needs its
 * `event_id`. */
#pragma once

#include "reports/browse/reading.h"

/* Its runs of seats, and the holds that have some of them. */
void browse_hall(Reading *reading);

/* The seat `name`, and whose it is. */
void browse_seat(Reading *reading);
