#include "files/table/body.h"

#include "files/table/comment.h"

void body_open(Body *body, const Header *header)
{
    *body = (Body){0};
    RowReader *reader = &body->rows;
    row_reader_open(reader, header->start, header->delimiter);
    if (header->column_count && row_reader_next(reader)) {
        body->headings = reader->row;
        reader->row.cells = (Buffer){0};
    }
}

static bool repeats(const Row *row, const Row *headings)
{
    return row->cells.length == headings->cells.length &&
           memcmp(row->cells.bytes, headings->cells.bytes, row->cells.length) == 0;
}

const Row *body_next(Body *body)
{
    const Row *row = &body->rows.row;
    body->after_gap = !row->filled;
    while (!body->rows.broken && row_reader_next(&body->rows)) {
        if (!row->filled) {
            body->after_gap = true;
        } else if (comment_is(span_of(row_cell(row, 0)), row->filled == 1) ||
                   repeats(row, &body->headings)) {
            body->after_gap = false;
            if (!body->skipped_count++)
                body->first_skipped_line = row->line;
        } else {
            return row;
        }
    }
    return NULL;
}

bool body_check(const Body *body, Problem *problem)
{
    return !body->rows.broken || problem_set(problem, "%s", body->rows.problem.text);
}

void body_add_warning(const Body *body, Buffer *warnings)
{
    if (body->skipped_count)
        buffer_format(warnings, "line %zu: skipped a comment or a repeated header (%zu in all)\n",
                      body->first_skipped_line, body->skipped_count);
}

void body_close(Body *body)
{
    row_reader_close(&body->rows);
    buffer_free(&body->headings.cells);
}

bool body_refuse_width(const Body *body, size_t cell_count, Problem *problem)
{
    return problem_set(problem,
                       "line %zu: %zu cells, but the header has %zu: quote a cell that has a "
                       "separator in it",
                       body->rows.row.line, cell_count, body->headings.count);
}
