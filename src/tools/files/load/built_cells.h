/* Adding the fields that --set builds to a record. */
#pragma once

#include "files/load/records.h"

typedef struct {
    Doubt empty;   /* Empty cells in a field that has other text. */
    Doubt mangled; /* As in CellDoubts. */
} BuildDoubts;

/* The cells are put into `arena`. A field whose text comes out empty is absent. */
bool built_cells_add(Record *record, List templates, const Suspects *suspects, Arena *arena,
                     BuildDoubts *doubts, Problem *problem);

void built_cells_add_warnings(const BuildDoubts *doubts, Buffer *warnings);
