/* What the console shows of events. Each adds members to the reading's object, and reads a bounded
 * number of rows. All but the first two functions need the reading's `event_id`. */
#pragma once

#include "reports/browse/reading.h"

/* A page of the events whose names contain `search`. */
void browse_events(Reading *reading);

/* A page of the events that have goods. With the `status` "short" or "incoming", it has the events
 * that are short, or that have stock on its way. */
void browse_stock(Reading *reading);

/* The event's counts, settings and options. */
void browse_event(Reading *reading);

/* The confirmed places of the event's latest registrations, by when those were made. */
void browse_sales(Reading *reading);

/* A page of the event's restocks, newest first. */
void browse_supply(Reading *reading);

/* A page of the pool's codes, or the one that `search` names. */
void browse_codes(Reading *reading);
