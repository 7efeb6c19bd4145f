/* Reading the rows below a header, without those that people put among them: empty rows, comments,
 * rules, and the header again where files were joined.
 *
 * A Body borrows its text, and owns its headings and its current row until body_close(). */
#pragma once

#include "files/table/header.h"

typedef struct {
    RowReader rows;
    Row headings;   /* Empty without a header. */
    bool after_gap; /* The row follows an empty one, or starts a list. */
    size_t skipped_count;
    size_t first_skipped_line;
} Body;

void body_open(Body *body, const Header *header);

/* Returns the next row, or NULL at the end or where the table is broken. */
const Row *body_next(Body *body);

/* Whether the table is whole so far. */
bool body_check(const Body *body, Problem *problem);

/* Adds a line about what was skipped, if anything was. */
void body_add_warning(const Body *body, Buffer *warnings);

void body_close(Body *body);

/* For a row that has more cells than the header. Returns false. */
bool body_refuse_width(const Body *body, size_t cell_count, Problem *problem);
