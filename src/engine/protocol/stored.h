/* Reading back the JSON that the database keeps: outcomes of requests, and notices. What these give
 * belongs to the arena. */
#pragma once

#include "rules/reply.h"

/* The reverse of render_outcome(). `outcome` may be NULL. */
const Reply *stored_outcome(Arena *arena, const char *outcome, bool refused);

/* The `user` of an outcome or a notice, or NULL. */
const char *stored_user(Arena *arena, const char *json);

/* The very text of its `data`, or NULL. */
const char *stored_data(Arena *arena, const char *json);

/* The key of its `data`, as in rules/ids/owners.h, or NULL. */
const char *stored_data_key(Arena *arena, const char *json);

/* The same object without its `data`, and perhaps without its `user`. */
const char *stored_without(Arena *arena, const char *json, Erased erased);
