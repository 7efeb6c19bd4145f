/* What the console shows of a hall. Each adds members to the reading's object, and needs its
 * `event_id`. */
#pragma once

#include "reports/browse/reading.h"

/* The rows of the hall, as hall.h lays them out. */
void browse_hall(Reading *reading);

/* The seat `name`, and whose it is. */
void browse_seat(Reading *reading);
