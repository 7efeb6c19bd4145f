/* What the console shows of an event's registrations. Each adds members to the reading's object,
 * needs its `event_id`, and reads a bounded number of rows. */
#pragma once

#include "reports/browse/reading.h"

/* A page of an event's registrations, newest first, that have the `status` and the `option`, and
 * `search` in their name, user or data. The first page also has `exact`: those whose name, user,
 * former user, order, code or seat is `search`, however old they are. */
void browse_registrations(Reading *reading);

/* All the fields of the registration `name`. */
void browse_registration(Reading *reading);

/* A page of the line, from its head. */
void browse_line(Reading *reading);
