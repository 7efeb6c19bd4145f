#include "protocol/json.h"

#include "rules/limits.h"

void json_next(Buffer *out)
{
    char last = out->bytes[out->length - 1];
    if (last != '{' && last != '[')
        buffer_add_char(out, ',');
}

void json_key(Buffer *out, const char *key)
{
    json_next(out);
    buffer_add_char(out, '"');
    buffer_add(out, key);
    buffer_add(out, "\":");
}

void json_text(Buffer *out, const char *key, const char *text)
{
    if (!text)
        return;
    json_key(out, key);
    json_add_string(out, text);
}

void json_raw(Buffer *out, const char *key, const char *json)
{
    if (!json)
        return;
    json_key(out, key);
    buffer_add(out, json);
}

void json_number(Buffer *out, const char *key, int64_t number)
{
    json_key(out, key);
    if (number == NONE)
        buffer_add(out, "null");
    else
        buffer_add_number(out, number);
}

void json_time(Buffer *out, const char *key, int64_t time_ms)
{
    if (time_ms == NONE) {
        json_raw(out, key, "null");
        return;
    }
    json_key(out, key);
    buffer_add_char(out, '"');
    clock_add_time(out, time_ms);
    buffer_add_char(out, '"');
}

void json_boolean(Buffer *out, const char *key, bool value)
{
    json_raw(out, key, value ? "true" : "false");
}
