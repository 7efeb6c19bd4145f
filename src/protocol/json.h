/* Writing JSON straight into a buffer: faster than building a tree, and exact for every integer.
 * The caller adds the braces and brackets; commas come by themselves. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/list.h"
#include "base/text.h"

/* The inside of a string. Bytes that are not UTF-8 become U+FFFD. */
void json_add_escaped(Buffer *out, Span text);

/* A quoted string, or null. */
void json_add_string(Buffer *out, const char *text);

/* An array of strings. */
void json_add_names(Buffer *out, List names);

/* Starts the next item of an array, or the next member of an object. `key` needs no escaping. */
void json_next(Buffer *out);
void json_key(Buffer *out, const char *key);

/* Whole members. These two leave the member out if it is NULL. */
void json_text(Buffer *out, const char *key, const char *text);
void json_raw(Buffer *out, const char *key, const char *json);

/* These two give null for NONE. */
void json_number(Buffer *out, const char *key, int64_t number);
void json_time(Buffer *out, const char *key, int64_t time_ms);

void json_boolean(Buffer *out, const char *key, bool value);
