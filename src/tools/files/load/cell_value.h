/* From a spreadsheet's cell to the JSON value of a field. What could mean two things is refused. */
#pragma once

#include "base/arena.h"
#include "files/table/suspect_cells.h"
#include "producer/field_type.h"

/* Returns NULL and sets `json`, in the arena; or returns the cause, as words that follow the cell.
 * Whether the value suits the field in other ways is left to the request's parser. */
const char *cell_value_read(const Suspects *suspects, Arena *arena, const char *field,
                            FieldType type, const char *cell, const char **json);

/* Likewise for an integer. It changes `cell` to the plain spelling. */
const char *cell_value_read_integer(const Suspects *suspects, Arena *arena, const char **cell);
