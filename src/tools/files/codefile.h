/* Reading a file of codes as people and spreadsheets save it: one code a line, or a table with a
 * column of them. The whole file is read and checked before the caller sees any code, in time
 * linear in its size. What could be read in two ways is refused, with the line and the cause.
 *
 * A CodeFile owns its buffers until codefile_free(), which must follow a failure too. */
#pragma once

#include "files/table/suspect_cells.h"
#include "files/table/text_file.h"

/* The statuses in an export of codes that must not go out from another pool. */
#define SPENT_STATUS_COUNT 5
extern const char *const SPENT_STATUSES[SPENT_STATUS_COUNT];

typedef struct {
    Buffer codes; /* In the file's order, each a valid name and ended by a NUL. */
    size_t count;
    size_t spent_counts[SPENT_STATUS_COUNT]; /* Of the rows that were left out. */
    Buffer warnings;                         /* Lines for people. */
} CodeFile;

/* `column` is the heading of the codes, or NULL for "code" or none. */
bool codefile_parse(CodeFile *file, Buffer *source, const char *column, const Suspects *suspects,
                    Problem *problem);
size_t codefile_spent_count(const CodeFile *file);
void codefile_free(CodeFile *file);
