/* The handlers that stream what `headcount export` prints. A NUL byte follows that text, and then
 * "ok" or the cause of a failure. The page saves the file only after "ok", because behind some
 * proxies a connection that was cut looks like the end of the answer. */
#pragma once

#include "console/http.h"
#include "console/shared.h"

/* An event's registrations, as CSV. */
void downloads_roster(Console *console, Exchange *exchange);

/* All that is held of one user, as JSON. */
void downloads_person(Console *console, Exchange *exchange);
