/* Reading a file of codes as people and spreadsheets save it: one code a line, or a table with a
 * column of them. The whole file is read and checked before the caller sees any code.
 *
 * The caller fills in the table's first members, and zeroes the rest. A CodeFile owns all of it
 * until codefile_free(), which must follow a failure too. */
#pragma once

#include "files/row_counts.h"
#include "files/table/table.h"

typedef struct {
    Table table;
    Buffer codes; /* In the file's order, each a valid name and ended by a NUL. */
    size_t count;
    RowCounts spent; /* By status: the rows of a pool's export that must not go out again. */
} CodeFile;

/* `column` is the heading of the codes, or NULL for "code" or none. `filters` are the values of
 * --where. After a success, the table may still have doubts. */
bool codefile_parse(CodeFile *file, const char *column, List filters, Problem *problem);
void codefile_free(CodeFile *file);
