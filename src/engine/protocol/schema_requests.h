/* The half of the schema that describes requests. */
#pragma once

#include "base/buffer.h"

/* Adds members to the open object `$defs`. */
void schema_define_requests(Buffer *out);
