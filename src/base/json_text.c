#include "base/json_text.h"

#include <cJSON.h>

static bool is_plain(char byte)
{
    return byte >= ' ' && byte < 0x7F && byte != '"' && byte != '\\';
}

/* Returns how many bytes of `text` it used. */
static size_t add_special(Buffer *out, Span text)
{
    static const char SHORT_FORMS[] = "\"\"\\\\\nn\rr\tt\bb\ff";
    int32_t character;
    size_t length = text_decode(text, &character);
    if (!length) {
        buffer_add(out, "\xEF\xBF\xBD");
        return 1;
    }
    for (const char *pair = SHORT_FORMS; *pair; pair += 2) {
        if (character == pair[0]) {
            buffer_format(out, "\\%c", pair[1]);
            return 1;
        }
    }
    if (text_has_control((Span){text.bytes, length}))
        buffer_format(out, "\\u%04x", (unsigned)character);
    else
        buffer_add_bytes(out, text.bytes, length);
    return length;
}

void json_add_escaped(Buffer *out, Span text)
{
    for (size_t at = 0; at < text.length;) {
        size_t start = at;
        while (at < text.length && is_plain(text.bytes[at]))
            at++;
        buffer_add_bytes(out, text.bytes + start, at - start);
        if (at < text.length)
            at += add_special(out, (Span){text.bytes + at, text.length - at});
    }
}

void json_add_string(Buffer *out, const char *text)
{
    if (!text) {
        buffer_add(out, "null");
        return;
    }
    buffer_add_char(out, '"');
    json_add_escaped(out, span_of(text));
    buffer_add_char(out, '"');
}

void json_add_names(Buffer *out, List names)
{
    buffer_add_char(out, '[');
    EACH (const char, name, names) {
        if (name_index)
            buffer_add_char(out, ',');
        json_add_string(out, name);
    }
    buffer_add_char(out, ']');
}

List json_read_names(Arena *arena, const char *json)
{
    List names = {0};
    cJSON *array = cJSON_Parse(json);
    const cJSON *name;
    cJSON_ArrayForEach (name, array)
        if (cJSON_IsString(name))
            list_append(&names, arena, arena_copy_text(arena, name->valuestring));
    cJSON_Delete(array);
    return names;
}
