/* What the console shows of registrations and people. Each adds members to the reading's object,
 * and reads a bounded number of rows. */
#pragma once

#include "reports/browse/reading.h"

/* These need the reading's `event_id`. */

/* A page of an event's registrations, newest first, that have the `status` and the `option`, and
 * `search` in their name, user or data. The first page also has `exact`: those whose name, user,
 * code or seat is `search`, however old they are. */
void browse_registrations(Reading *reading);

/* All the fields of the registration `name`. */
void browse_registration(Reading *reading);

/* A page of the line, from its head. */
void browse_line(Reading *reading);

/* These look in every event. */

/* The users that start with `search`, and the newest events' registrations of that name. */
void browse_people(Reading *reading);

/* The registrations of the user `name`. */
void browse_person(Reading *reading);
