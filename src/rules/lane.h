/* Who stands where on a waitlist. Waiters who ask for the same options and quantity form a lane:
 * if its head does not fit, none of them does, so serving the waitlist reads only the heads,
 * however long the line. A call that returns false wants rows first. */
#pragma once

#include "rules/batch.h"

/* The registration is waiting, and stands in the lane of its present quantity. */
void lane_join(Registration *registration);
bool lane_leave(Registration *registration);
Lane *lane_of(const Registration *registration);

/* Finds the waiter at the head. If a row was deleted by hand, it moves `head_seq` on instead, and
 * gives NULL. */
bool lane_find_head(Event *event, Lane *lane, Registration **head);

/* How many stored waiters to load next. */
uint32_t lane_page_size(const Lane *lane);

/* Positions count across lanes, from 1. Past MAX_POSITION it may give 0. */
bool lane_find_position(Registration *registration, int64_t *position);

/* Enough stored waiters to tell any position, however many of them leave in one transaction. */
#define LINE_ROWS (MAX_POSITION + BATCH_WEIGHT + BATCH_CHORES)
