/* Reading the fields of a request, each by its kind in rules/fields.h. */
#pragma once

#include <cJSON.h>

#include "rules/request.h"

/* Reads an object into a request whose `op` is set, all but the fields that say where it goes and
 * what it is made of: id, reply_to, op and steps. Stops at the first fault, and returns it. */
Fault read_fields(Arena *arena, const cJSON *object, bool is_step, Request *request);
