/* Reading a file of codes as people and spreadsheets save it: one code a line, or a table with a
 * column of them. The whole file is read and checked before the caller sees any code, in time
 * linear in its size. What could be read in two ways is refused, with the line and the cause.
 *
 * A CodeFile owns its buffers until codefile_free(), which must follow a failure too. */
#pragma once

#include <stdio.h>

#include "base/problem.h"
#include "base/text.h"

typedef struct {
    Buffer codes; /* In the file's order, each a valid name and ended by a NUL. */
    size_t count;
    Buffer warnings; /* Printable lines, for people. */
} CodeFile;

/* `column` is the heading of the codes, or NULL for "code" or none. */
bool codefile_parse(CodeFile *file, Span bytes, const char *column, Problem *problem);
bool codefile_read(CodeFile *file, FILE *stream, const char *column, Problem *problem);
void codefile_free(CodeFile *file);
