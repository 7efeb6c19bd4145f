/* What each user has, in an event that limits its users. It is added up from the user's
 * registrations on demand, so other events pay nothing. A user who has too many for that has a
 * stored total: see user_totals.h. */
#pragma once

#include "rules/places/options.h"
#include "rules/places/registrations.h"

/* Whether the event or an option has a max_per_user, or its lottery is open or has entries. The
 * options must be loaded. */
bool users_are_limited(const Context *context, const Event *event);

/* `key` may be NULL, which needs nothing. */
bool users_need(Context *context, Event *event, const char *key);

/* The user must be loaded. With a NULL `option`, it gives all of their places. */
int64_t users_places(Event *event, const char *key, const Option *option);
int64_t users_entries(Event *event, const char *key);

/* Counts a registration's row in with a `sign` of 1, and out with -1. */
void users_count(Context *context, Event *event, Registration *registration, int64_t sign);
