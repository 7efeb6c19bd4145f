/* Reading back the JSON that the database keeps: outcomes of requests, and notices. What these give
 * belongs to the arena. */
#pragma once

#include "rules/changes.h"

/* The reverse of render_outcome(). `outcome` may be NULL. */
const Reply *stored_outcome(Arena *arena, const char *outcome, bool refused);

/* Fills in the members of a notice that come from its `json`. */
void stored_read_notice(Arena *arena, NoticeRow *notice);

/* The exact text of a notice's `data`, or NULL. */
const char *stored_data(Arena *arena, const char *json);

/* The notice without its `data`, and perhaps without its `user`. */
const char *stored_without(Arena *arena, const char *json, Erased erased);
