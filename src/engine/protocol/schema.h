/* The protocol as a JSON Schema, made from the tables of ops, fields, settings and reply fields. */
#pragma once

#include "base/buffer.h"

/* Adds the whole schema, as one object. */
void schema_add(Buffer *out);
