/* The few moves that requests, expiry and promotion all share. They keep a registration, the
 * tallies, the waitlist and the pool in step, and check no limit. One that returns false wants
 * rows first, and its caller undoes the journal. */
#pragma once

#include "rules/batch.h"

/* Named by the request's id. It counts for nothing until it is moved. */
Registration *registration_create(Event *event, const Request *request, User *user,
                                  OptionSet *options);

bool registration_move(Registration *registration, State state, int64_t quantity);

/* Moves it to held, for `seconds`, if it asked for a hold; otherwise to confirmed. */
bool registration_grant(Registration *registration, int64_t quantity, int64_t seconds);

/* Makes a hold last at least `seconds` from now. */
void registration_hold_for(Registration *registration, int64_t seconds);

/* Tells applications of a change that no request asked for. */
bool registration_notify(Registration *registration, const char *type);

/* Whether it counts toward max_per_user. */
static inline bool state_is_live(State state)
{
    return state == STATE_CONFIRMED || state == STATE_HELD || state == STATE_WAITING;
}

/* For list_sort(). */
int registration_compare_age(const void *a, const void *b);
