#include "protocol/schema_text.h"

void schema_open(Buffer *out, const char *name)
{
    json_raw(out, name, "{");
}

void schema_close(Buffer *out)
{
    buffer_add_char(out, '}');
}

void schema_refer(Buffer *out, const char *name, const char *suffix)
{
    json_key(out, "$ref");
    buffer_format(out, "\"#/$defs/%s%s\"", name, suffix);
}

void schema_add_word(Buffer *out, const char *word)
{
    json_next(out);
    json_add_string(out, word);
}

void schema_add_reference(Buffer *out, const char *name, const char *suffix)
{
    json_next(out);
    buffer_add_char(out, '{');
    schema_refer(out, name, suffix);
    schema_close(out);
}

void schema_define(Buffer *out, const char *name, const char *suffix)
{
    json_next(out);
    buffer_format(out, "\"%s%s\":{", name, suffix);
}

void schema_add_enum(Buffer *out, const char *const *words, size_t count)
{
    json_raw(out, "enum", "[");
    for (size_t i = 0; i < count; i++)
        schema_add_word(out, words[i]);
    buffer_add_char(out, ']');
}
