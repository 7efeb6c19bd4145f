/* One cell of a spreadsheet: writing it so that it is shown and not run, and reading it back. */
#pragma once

#include "base/text.h"

/* Whether a spreadsheet would run it as a formula, but for the apostrophes before it. */
bool cell_needs_apostrophe(const char *text);

/* Adds the cell, after an apostrophe and in quotes if it needs them. */
void cell_add(Buffer *out, const char *text);

/* Without white space, or the zero-width spaces that come with text copied from a web page. */
Span cell_trim(Span cell);

/* Undoes the two ways of keeping a spreadsheet off a value: ="007" and '-x7. */
Span cell_unescape(const char *cell);

/* Whether it has the character that a program leaves of a letter that it could not save. */
bool cell_has_lost_letter(Span cell);
