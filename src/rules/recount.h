/* Believing the rows rather than the tallies: for events with `recount`, and `headcount check`. */
#pragma once

#include "rules/batch.h"

/* Adds the registrations that share a state, options and quantity to the event's count. */
void recount_add(Event *event, State state, OptionSet *options, int64_t quantity, int64_t rows,
                 int64_t first_seq);

typedef struct {
    const char *what;
    const char *of; /* The option, or the waiters' options; or NULL. */
    int64_t recorded;
    int64_t counted;
} Difference;

/* Makes the tallies agree with the count, if there is one, and notes each Difference in
 * event->recount. It does so once, before anything else changes. */
void recount_apply(Event *event);
