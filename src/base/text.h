/* UTF-8: checking, trimming and folding it, and making any bytes safe to show. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/buffer.h"

/* Borrowed bytes, which need not end in NUL. */
typedef struct {
    const char *bytes;
    size_t length;
} Span;

Span span_of(const char *text);

/* Reads the character that starts `text`, which is not empty. Returns its length in bytes, or 0
 * if it is not UTF-8. */
size_t text_decode(Span text, int32_t *character);

bool text_is_utf8(Span text);
bool text_has_control(Span text);
bool text_starts_with(const char *text, const char *start);

/* Either may be NULL. */
bool text_equals(const char *a, const char *b);

/* Without Unicode white space at either end. */
Span text_trim(Span text);

/* The form in which valid UTF-8 compares: case folded and NFC. May return `text` itself. */
const char *text_fold(Arena *arena, const char *text);

/* Adds text that cannot break a line or drive a terminal: control characters and bytes that are
 * not UTF-8 become \xNN. */
void text_add_printable(Buffer *out, Span text);

/* Reads all of `text` as a decimal integer within the limits. */
bool text_to_integer(const char *text, int64_t least, int64_t most, int64_t *value);
