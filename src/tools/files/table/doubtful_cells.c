#include "files/table/doubtful_cells.h"

#include <stdio.h>

#include "files/table/cell.h"

void doubt_note(Doubt *doubt, size_t line, Span cell)
{
    if (doubt->count++)
        return;
    doubt->line = line;
    snprintf(doubt->cell, sizeof doubt->cell, "%.*s", (int)cell.length, cell.bytes);
}

void doubt_add_warning(const Doubt *doubt, const char *what, Buffer *warnings)
{
    if (!doubt->count)
        return;
    buffer_format(warnings, "line %zu: \"", doubt->line);
    text_add_printable(warnings, span_of(doubt->cell));
    buffer_format(warnings, "\" %s", what);
    if (doubt->count > 1)
        buffer_format(warnings, " (and %zu more)", doubt->count - 1);
    buffer_add_char(warnings, '\n');
}

void doubts_add_warnings(const CellDoubts *doubts, Buffer *warnings)
{
    doubt_add_warning(&doubts->mangled, "looks like a value that a spreadsheet has mangled",
                      warnings);
    doubt_add_warning(&doubts->unescaped, "was read without the marks that made it text", warnings);
}

Span doubts_read_cell(CellDoubts *doubts, size_t line, const char *cell)
{
    Span value = cell_unescape(cell);
    if (value.bytes != cell)
        doubt_note(&doubts->unescaped, line, value);
    return value;
}
