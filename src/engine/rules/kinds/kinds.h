/* Which kind an event is, and the checks that involve every kind. */
#pragma once

#include "rules/kinds/kind.h"

const Kind *kind_of(const EventSettings *settings);

/* For a set_event: refuses settings that do not suit the kind, and adds those that the kind implies
 * to `next`. */
Result kinds_check_settings(const Event *event, const EventSettings *stated, EventSettings *next);

/* These call `pick` and `give_up` of every kind in turn. See Kind. */
Result kinds_pick(Context *context, Event *event, const Request *request, Picks *picks,
                  OptionSet **options);
Result kinds_give_up(Context *context, Event *event, const Request *request, RegistrationRow *next,
                     int64_t *count);
