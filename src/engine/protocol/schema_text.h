/* Writing the pieces of a JSON Schema, in the manner of json.h. */
#pragma once

#include "protocol/json.h"

/* Starts a member that is an object, which schema_close() ends. */
void schema_open(Buffer *out, const char *name);
void schema_close(Buffer *out);

/* The member `$ref`, to the definition whose name is these two parts. */
void schema_refer(Buffer *out, const char *name, const char *suffix);

/* An item of an array: a string, or an object with only such a `$ref`. */
void schema_add_word(Buffer *out, const char *word);
void schema_add_reference(Buffer *out, const char *name, const char *suffix);

/* Starts the definition whose name is these two parts. */
void schema_define(Buffer *out, const char *name, const char *suffix);

/* The member `enum`. */
void schema_add_enum(Buffer *out, const char *const *words, size_t count);
