/* Writing JSON straight into a buffer: faster than building a tree, and exact for every integer.
 * The caller adds the braces and brackets; commas come by themselves. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/json_text.h"

/* Starts the next item of an array, or the next member of an object. `key` needs no escaping. */
void json_next(Buffer *out);
void json_key(Buffer *out, const char *key);

/* Whole members. json_text() and json_raw() add nothing if the value is NULL. */
void json_text(Buffer *out, const char *key, const char *text);
void json_raw(Buffer *out, const char *key, const char *json);

/* These two give null for NONE. */
void json_number(Buffer *out, const char *key, int64_t number);
void json_time(Buffer *out, const char *key, int64_t time_ms);

void json_boolean(Buffer *out, const char *key, bool value);
