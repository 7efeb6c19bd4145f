/* The `data` field: any JSON value, which must come back as the same value. cJSON's own printer
 * rounds numbers, so this one writes it. Hashes end up in stored fingerprints, and must not change.
 */
#include "protocol/value.h"

#include <stdio.h>
#include <stdlib.h>
#include <xxhash.h>

#include "protocol/json.h"
#include "protocol/scan.h"

#define TOO_LARGE "is larger than 4 KiB"

static const char *add_string(Buffer *out, const char *text)
{
    if (strnlen(text, MAX_DATA_BYTES) == MAX_DATA_BYTES)
        return TOO_LARGE;
    if (strchr(text, MARK_RAW_CONTROL))
        return "has a control character that is not escaped";
    buffer_add_char(out, '"');
    for (;;) {
        const char *nul = strstr(text, MARK_NUL);
        Span piece = nul ? (Span){text, (size_t)(nul - text)} : span_of(text);
        if (!text_is_utf8(piece))
            return "is not valid UTF-8";
        json_add_escaped(out, piece);
        if (!nul)
            break;
        buffer_add(out, "\\u0000");
        text = nul + strlen(MARK_NUL);
    }
    buffer_add_char(out, '"');
    return NULL;
}

/* With the fewest digits that read back as the same double. */
static const char *add_number(Buffer *out, double number)
{
    const char *cause = value_check_number(number);
    if (cause)
        return cause;
    if ((double)(int64_t)number == number) {
        buffer_add_number(out, (int64_t)number);
        return NULL;
    }
    char digits[32];
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (strtod(digits, NULL) == number)
            break;
    }
    buffer_add(out, digits);
    return NULL;
}

static const char *add_scalar(Buffer *out, const cJSON *json)
{
    if (cJSON_IsString(json))
        return add_string(out, json->valuestring);
    if (cJSON_IsNumber(json))
        return add_number(out, json->valuedouble);
    buffer_add(out, cJSON_IsNull(json) ? "null" : cJSON_IsTrue(json) ? "true" : "false");
    return NULL;
}

static const char *add_key(Buffer *out, const cJSON *object, const cJSON *member)
{
    if (cJSON_GetObjectItemCaseSensitive(object, member->string) != member)
        return "has a repeated key";
    const char *cause = add_string(out, member->string);
    buffer_add_char(out, ':');
    return cause;
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_DATA_DEPTH bounds it. */
static const char *add_value(Buffer *out, const cJSON *json, int depth, uint64_t *hash)
{
    bool is_object = cJSON_IsObject(json);
    if (!is_object && !cJSON_IsArray(json)) {
        size_t start = out->length;
        const char *cause = add_scalar(out, json);
        *hash = cause ? 0 : XXH3_64bits(out->bytes + start, out->length - start);
        return cause;
    }
    if (depth == MAX_DATA_DEPTH)
        return "is nested more than 512 deep";

    buffer_add_char(out, is_object ? '{' : '[');
    *hash = is_object ? '{' : '[';
    const cJSON *item;
    cJSON_ArrayForEach (item, json) {
        uint64_t item_hash = 0;
        json_next(out);
        const char *cause = is_object ? add_key(out, json, item) : NULL;
        if (!cause)
            cause = add_value(out, item, depth + 1, &item_hash);
        if (cause || out->length > MAX_DATA_BYTES)
            return cause ? cause : TOO_LARGE;
        /* An object's members are summed, so their order does not count. An array's does. */
        if (is_object)
            *hash += XXH3_64bits_withSeed(item->string, strlen(item->string), item_hash);
        else
            *hash = XXH3_64bits_withSeed(",", 1, *hash) ^ item_hash;
    }
    buffer_add_char(out, is_object ? '}' : ']');
    *hash = XXH3_64bits_withSeed("]", 1, *hash);
    return NULL;
}

const char *value_data(Arena *arena, const cJSON *json, Data *data)
{
    Buffer out = {0};
    const char *cause = add_value(&out, json, 0, &data->hash);
    if (!cause && out.length > MAX_DATA_BYTES)
        cause = TOO_LARGE;
    if (!cause)
        data->json = arena_copy(arena, out.bytes, out.length);
    buffer_free(&out);
    return cause;
}
