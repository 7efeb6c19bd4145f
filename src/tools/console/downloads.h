/* The handlers that stream what `headcount export` prints. */
#pragma once

#include "console/http.h"
#include "console/shared.h"

/* An event's registrations, as CSV. */
void downloads_roster(Console *console, Exchange *exchange);

/* All that is held of one user, as JSON. */
void downloads_person(Console *console, Exchange *exchange);
