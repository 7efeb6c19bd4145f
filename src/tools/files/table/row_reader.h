/* Reading delimited text a row at a time. A RowReader borrows its text, whose lines end in \n, and
 * owns its current row until row_reader_close(). */
#pragma once

#include <csv.h>

#include "base/problem.h"
#include "files/table/cell.h"

/* The text from the start of a line to the end. */
typedef struct {
    Span text;
    size_t line;
} Cursor;

typedef struct {
    size_t line;   /* Where it starts. */
    Buffer cells;  /* Each trimmed, and ended by a NUL. */
    size_t count;  /* Of cells. */
    size_t filled; /* Of cells that are not empty. */
    size_t width;  /* The cells up to the last one that is not empty. */
} Row;

typedef struct {
    Cursor next;
    Row row;
    bool row_ended;
    bool broken; /* Reading stopped short of the end, because of `problem`. */
    Problem problem;
    struct csv_parser parser;
} RowReader;

/* Takes one line, with its end. */
Span cursor_take_line(Cursor *cursor);

void row_reader_open(RowReader *reader, Cursor start, char delimiter);
void row_reader_close(RowReader *reader);

/* Reads the next row, empty or not. Returns false at the end, or if the reader is broken. */
bool row_reader_next(RowReader *reader);

/* The cell after this one. Only a row's `count` says whether there is one. */
static inline const char *cell_after(const char *cell)
{
    return cell + strlen(cell) + 1;
}
