/* What one user may have: `max_per_user`, of the event and of its options, and one lottery entry.
 * Only increases count. `row` is the registration now, and `next` what it would become. */
#pragma once

#include "rules/places/registrations.h"
#include "rules/result.h"

Result user_limits_check(Context *context, Event *event, const RegistrationRow *row,
                         const RegistrationRow *next, int64_t overrides);

/* The most that the user of a new registration may take. user_limits_check() must have passed. */
int64_t user_limits_allowance(Event *event, const RegistrationRow *next, int64_t overrides);

/* Checks that the registration has a user, if it gains places in an option that limits its
 * users. */
Result user_limits_check_named(Event *event, const RegistrationRow *row,
                               const RegistrationRow *next, int64_t overrides);
