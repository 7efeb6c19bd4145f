/* Ruling out the look-ups of ids that cannot find anything, from a column of the event's row.
 *
 * `kinds_of_ids` has two bits each for the event's registrations, records and carts: whether one
 * has had an id that looks like a step's name, and whether one has had any other. So where only
 * carts register, no cart's id is sought among the registrations. */
#pragma once

#include "rules/changes.h"

/* The column for an event of which nothing is known, except that it has no carts. */
#define ALL_KINDS_OF_IDS 15

/* False only if the table has no row of that id for the event. */
bool id_filter_may_have(const Event *event, const char *id, TableId table);

/* Whether anything but that cart itself can have taken the name of one of its steps. Mostly not,
 * and then the steps that are not kept cost no look-up. */
bool id_filter_may_have_step_names(const Event *event, const char *cart_id);

/* For each new record and cart. There is no undoing it. */
void id_filter_add(Event *event, const char *id, TableId table);

/* Once all is decided: does the same for the new registrations. */
void id_filter_add_registrations(Context *context, Event *event);
