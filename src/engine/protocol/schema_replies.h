/* The half of the schema that describes what the daemon sends. */
#pragma once

#include "base/buffer.h"

/* Adds members to the open object `$defs`. */
void schema_define_replies(Buffer *out);
