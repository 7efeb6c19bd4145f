/* Writing CSV cells that a spreadsheet will show, and not run. */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"

bool cell_is_formula(const char *text);

/* Adds the cell, after an apostrophe if it is a formula, and in quotes if it needs them. */
void cell_add(Buffer *out, const char *text);
