/* Texts, and lists of them, as JSON. */
#pragma once

#include "base/buffer.h"
#include "base/list.h"
#include "base/text.h"

/* The inside of a string. Bytes that are not UTF-8 become U+FFFD. */
void json_add_escaped(Buffer *out, Span text);

/* A quoted string, or null. */
void json_add_string(Buffer *out, const char *text);

/* An array of strings, and the reverse. The arena owns what is read. */
void json_add_names(Buffer *out, List names);
List json_read_names(Arena *arena, const char *json);
