/* What happens to an event in every transaction, around its requests: each part loads its basics,
 * catches up with the clock, and lists its writes. */
#pragma once

#include "rules/needs.h"

/* Asks for the event's basics: the rows that every rule takes for granted. With `recounts`, the
 * event is recounted whatever its setting. */
bool upkeep_need_basics(Context *context, Event *event, bool recounts);

/* Does all that is due, so that its requests can be decided. */
Outcome upkeep_catch_up(Context *context, Event *event);

/* Once nothing more is decided: the rows that writing needs, and then the writes. */
bool upkeep_need_for_writing(Context *context, Event *event);
void upkeep_write(Context *context, Event *event);

/* Whether the event has due work that is left for another transaction. */
bool upkeep_is_unfinished(const Context *context, const Event *event);

/* For `headcount check`, in place of upkeep_catch_up(): mends the tallies, and what the event's row
 * says of rows that are missing. */
void upkeep_recount(Context *context, Event *event);
