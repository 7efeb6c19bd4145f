/* Finding where a file keeps its codes: in a table's column, or one to a line. */
#pragma once

#include "cli/codefile/table.h"

#define DEFAULT_COLUMN "code"

typedef struct {
    Place start; /* The header's line, or without one the first line. */
    char delimiter;
    size_t column_count; /* Of the header; 0 without one. */
    size_t column;
    size_t title_lines; /* Lines above the header that are not empty. */
} Layout;

/* The layout borrows `text`. A `column` that is not NULL must be there. */
bool layout_find(Layout *layout, Span text, const char *column, Problem *problem);
