#include "protocol/value.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "protocol/scan.h"

const char *value_check_number(double number)
{
    return fabs(number) < 0x1p53 ? NULL : "has a number of 2^53 or more: send it as a string";
}

static bool is_printable_ascii(Span text)
{
    for (size_t i = 0; i < text.length; i++)
        if (text.bytes[i] < ' ' || text.bytes[i] > '~')
            return false;
    return true;
}

const char *value_check_name(Span name)
{
    if (!name.length)
        return "is empty";
    if (name.length > MAX_NAME_BYTES)
        return "is longer than 255 bytes";
    if (is_printable_ascii(name))
        return NULL;
    if (text_has_control(name) || memchr(name.bytes, MARK_RAW_CONTROL, name.length) ||
        memmem(name.bytes, name.length, MARK_NUL, strlen(MARK_NUL)))
        return "has a control character";
    return text_is_utf8(name) ? NULL : "is not valid UTF-8";
}

static const char *read_name(Arena *arena, const cJSON *json, bool trim, const char **name)
{
    if (cJSON_IsNumber(json)) {
        const char *cause = value_check_number(json->valuedouble);
        if (cause || json->valuedouble != trunc(json->valuedouble))
            return cause ? cause : "must be a string or an integer, not a fraction";
        *name = arena_format(arena, "%" PRId64, (int64_t)json->valuedouble);
        return NULL;
    }
    if (!cJSON_IsString(json))
        return "must be a string or an integer";
    Span text = trim ? text_trim(span_of(json->valuestring)) : span_of(json->valuestring);
    const char *cause = value_check_name(text);
    if (!cause)
        *name = arena_copy(arena, text.bytes, text.length);
    return cause;
}

const char *value_name(Arena *arena, const cJSON *json, const char **name)
{
    return read_name(arena, json, false, name);
}

const char *value_spelled(Arena *arena, const cJSON *json, Spelled *spelled)
{
    const char *cause = read_name(arena, json, true, &spelled->spelling);
    if (!cause)
        spelled->folded = text_fold(arena, spelled->spelling);
    return cause;
}

/* Takes "2" and "2.0". Digits past what 64 bits hold give a number that is out of every range. */
static bool read_integer_text(const char *text, int64_t *integer)
{
    if (!isdigit((uint8_t)text[text[0] == '-']))
        return false;
    char *end;
    *integer = strtoll(text, &end, 10);
    return !*end || (end[0] == '.' && end[1] && end[1 + strspn(end + 1, "0")] == '\0');
}

const char *value_integer(Arena *arena, const cJSON *json, int64_t least, int64_t most,
                          int64_t *integer)
{
    bool is_integer = false;
    if (cJSON_IsNumber(json) && !value_check_number(json->valuedouble)) {
        *integer = (int64_t)json->valuedouble;
        is_integer = (double)*integer == json->valuedouble;
    } else if (cJSON_IsString(json)) {
        is_integer = read_integer_text(json->valuestring, integer);
    }
    if (is_integer && *integer >= least && *integer <= most)
        return NULL;
    return arena_format(arena, "must be a whole number from %" PRId64 " to %" PRId64, least, most);
}

const char *value_limit(Arena *arena, const cJSON *json, int64_t least, int64_t *limit)
{
    if (value_is_word(json, "unlimited")) {
        *limit = NONE;
        return NULL;
    }
    const char *cause = value_integer(arena, json, least, MAX_CAPACITY, limit);
    return cause ? arena_format(arena, "%s, or \"unlimited\"", cause) : NULL;
}

bool value_is_word(const cJSON *json, const char *word)
{
    return cJSON_IsString(json) && strcasecmp(json->valuestring, word) == 0;
}

bool value_is_object(const cJSON *json)
{
    return cJSON_IsObject(json) || (cJSON_IsArray(json) && !json->child);
}

static bool is_digit(const cJSON *json, int digit)
{
    return cJSON_IsNumber(json) ? json->valuedouble == digit
                                : value_is_word(json, digit ? "1" : "0");
}

const char *value_boolean(const cJSON *json, bool *boolean)
{
    *boolean = cJSON_IsTrue(json) || value_is_word(json, "true") || is_digit(json, 1);
    if (*boolean || cJSON_IsFalse(json) || value_is_word(json, "false") || is_digit(json, 0))
        return NULL;
    return "must be true or false";
}

const char *value_items(Arena *arena, const cJSON *json, uint32_t most, List *items)
{
    if (cJSON_IsObject(json))
        return json->child ? "must be an array, not an object" : NULL;
    if (!cJSON_IsArray(json)) {
        list_append(items, arena, json);
        return NULL;
    }
    const cJSON *item;
    cJSON_ArrayForEach (item, json) {
        if (items->count == most)
            return arena_format(arena, "has more than %" PRIu32 " items", most);
        list_append(items, arena, item);
    }
    return NULL;
}
