/* What the console finds across all events. Each adds members to the reading's object, and reads a
 * bounded number of rows. */
#pragma once

#include "reports/browse/reading.h"

/* The users that start with `search`. In the newest events it also finds those who have passed
 * their registrations on, and the registrations that are named after `search`. */
void browse_people(Reading *reading);

/* A page of the registrations of the user `name`. The first page also has those that they passed
 * on, in the newest events. */
void browse_person(Reading *reading);
