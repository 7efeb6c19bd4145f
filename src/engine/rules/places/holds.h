/* Ending holds at their time. One timer serves all the holds that a batch made. */
#pragma once

#include "rules/needs.h"

/* The time up to which the event's holds end. It stays behind the clock while a request that may
 * have been pushed earlier is undecided, so that a confirm which came in time finds its hold live.
 */
static inline int64_t holds_over_until_ms(const Context *context, const Event *event)
{
    return MIN_OF(context->now_ms, event->earliest_push_ms);
}

/* Whether a hold of this event that ends at that time is over. NONE never is. */
static inline bool holds_are_over(const Context *context, const Event *event, int64_t expires_ms)
{
    return time_has_come(expires_ms, holds_over_until_ms(context, event));
}

/* Ends the holds that are over, in order of their end and then of their age. */
Outcome holds_expire(Context *context, Event *event);

/* Once all is decided: writes timers for the holds that were made or extended. */
void holds_write(Context *context, Event *event);
