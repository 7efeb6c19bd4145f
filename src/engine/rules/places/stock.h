/* An event's places as goods: how many are on the shelf, on their way, or missing.
 *
 * A capacity can fall below what is taken in two ways. If a `set_event` lowers it, the holds and
 * sales still stand. If a `restock` lowers it, the goods are not there, so the event or the option
 * is marked with `goods_missing` and nothing is confirmed or shipped past it. */
#pragma once

#include "rules/places/options.h"
#include "rules/places/registrations.h"

/* NONE without a limit. It is below 0 if more was written off than was there. */
int64_t stock_on_shelf(const EventRow *row);

/* By how many the confirmed and held places pass the capacity, or 0. */
int64_t stock_short(const EventRow *row);

/* Adds to the limits of the event and of `options`. One that is unlimited stays so, and none falls
 * below 0. Returns whether any of them is limited. */
bool stock_add_to_limits(Context *context, Event *event, List options, int64_t amount);

/* Writes a row of `headcount_supply`. `producer` may be NULL. */
void stock_record_supply(Context *context, Event *event, const char *producer, int64_t amount);

/* After a `restock` has lowered the limits of the event and of `options`. */
void stock_note_missing(Context *context, Event *event, List options);

/* After a `set_event` has named the event's capacity. There is no undoing it. */
void stock_accept_capacity(Event *event);

/* Whether confirming a live hold as `next` would sell goods that are missing. If only an option
 * lacks them, `option` gets the first such, and otherwise NULL. */
bool stock_lacks_for_sale(Event *event, const RegistrationRow *next, const Option **option);

/* Whether the shelf is known to have fewer than `quantity`. */
bool stock_lacks_for_shipment(const Event *event, int64_t quantity);
