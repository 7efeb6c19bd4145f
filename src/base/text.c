#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "base/memory.h"

Span span_of(const char *text)
{
    return (Span){text, strlen(text)};
}

static Span after(Span text, size_t length)
{
    return (Span){text.bytes + length, text.length - length};
}

size_t text_decode(Span text, int32_t *character)
{
    const uint8_t *bytes = (const uint8_t *)text.bytes;
    if (bytes[0] < 0x80) {
        *character = bytes[0];
        return 1;
    }
    utf8proc_ssize_t length = utf8proc_iterate(bytes, (utf8proc_ssize_t)text.length, character);
    return length > 0 ? (size_t)length : 0;
}

static bool is_control(int32_t character)
{
    return character < 0x20 || (character >= 0x7F && character <= 0x9F);
}

static bool is_space(int32_t character)
{
    if (character < 0x80)
        return character == ' ' || (character >= '\t' && character <= '\r');
    utf8proc_category_t category = utf8proc_category(character);
    return character == 0x85 || category == UTF8PROC_CATEGORY_ZS ||
           category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP;
}

bool text_is_utf8(Span text)
{
    while (text.length) {
        int32_t character;
        size_t length = text_decode(text, &character);
        if (!length)
            return false;
        text = after(text, length);
    }
    return true;
}

bool text_has_control(Span text)
{
    while (text.length) {
        int32_t character;
        size_t length = text_decode(text, &character);
        if (length && is_control(character))
            return true;
        text = after(text, length ? length : 1);
    }
    return false;
}

bool text_starts_with(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0;
}

bool text_equals(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

Span text_trim(Span text)
{
    Span kept = {NULL, 0};
    while (text.length) {
        int32_t character;
        size_t length = text_decode(text, &character);
        Span rest = after(text, length ? length : 1);
        if (!length || !is_space(character)) {
            if (!kept.bytes)
                kept.bytes = text.bytes;
            kept.length = (size_t)(rest.bytes - kept.bytes);
        }
        text = rest;
    }
    return kept.bytes ? kept : text;
}

/* The caller frees the result. */
static char *map_unicode(const char *text, utf8proc_option_t options)
{
    uint8_t *mapped = NULL;
    options |= UTF8PROC_NULLTERM | UTF8PROC_STABLE;
    REQUIRE(utf8proc_map((const uint8_t *)text, 0, &mapped, options) >= 0);
    return (char *)mapped;
}

/* Folding the decomposed form is what makes all spellings of one letter fold alike. */
static const char *fold_unicode(Arena *arena, const char *text)
{
    char *decomposed = map_unicode(text, UTF8PROC_DECOMPOSE);
    char *folded = map_unicode(decomposed, UTF8PROC_COMPOSE | UTF8PROC_CASEFOLD);
    const char *key = arena_copy_text(arena, folded);
    free(decomposed);
    free(folded);
    return key;
}

const char *text_fold(Arena *arena, const char *text)
{
    bool has_capital = false;
    for (const char *at = text; *at; at++) {
        if ((uint8_t)*at >= 0x80)
            return fold_unicode(arena, text);
        has_capital |= *at >= 'A' && *at <= 'Z';
    }
    if (!has_capital)
        return text;
    char *folded = arena_copy_text(arena, text);
    for (char *at = folded; *at; at++)
        *at = (char)tolower(*at);
    return folded;
}

void text_add_printable(Buffer *out, Span text)
{
    while (text.length) {
        int32_t character;
        size_t length = text_decode(text, &character);
        if (length && !is_control(character)) {
            buffer_add_bytes(out, text.bytes, length);
        } else {
            buffer_format(out, "\\x%02X", (uint8_t)text.bytes[0]);
            length = 1;
        }
        text = after(text, length);
    }
}

bool text_to_integer(const char *text, int64_t least, int64_t most, int64_t *value)
{
    if (!isdigit((uint8_t)text[text[0] == '-']))
        return false;
    char *end;
    errno = 0;
    *value = strtoll(text, &end, 10);
    return !errno && !*end && *value >= least && *value <= most;
}
