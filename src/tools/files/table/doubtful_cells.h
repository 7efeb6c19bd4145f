/* Cells that are read, but may not be what somebody meant. Each kind gets one line of warning,
 * however often it is met. A zeroed Doubt has met nothing. */
#pragma once

#include "base/text.h"

#define SHOWN_CELL_BYTES 256

typedef struct {
    size_t count;
    size_t line; /* Where the first such cell was met. */
    char cell[SHOWN_CELL_BYTES];
} Doubt;

/* The doubts that any table can raise. */
typedef struct {
    Doubt mangled, unescaped;
} CellDoubts;

void doubt_note(Doubt *doubt, size_t line, Span cell);

/* Adds a line that says `what` of the first cell, if there was one. */
void doubt_add_warning(const Doubt *doubt, const char *what, Buffer *warnings);

void doubts_add_warnings(const CellDoubts *doubts, Buffer *warnings);

/* The cell's value, without the marks that keep a spreadsheet off it. */
Span doubts_read_cell(CellDoubts *doubts, size_t line, const char *cell);
