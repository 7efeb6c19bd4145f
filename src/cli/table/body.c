#include "cli/table/body.h"

#include "cli/table/comment.h"

void body_open(Body *body, const Header *header)
{
    *body = (Body){0};
    Table *table = &body->table;
    table_open(table, header->start, header->delimiter);
    if (header->column_count && table_next(table)) {
        body->headings = table->row;
        table->row.cells = (Buffer){0};
    }
}

static bool repeats(const Row *row, const Row *headings)
{
    return row->cells.length == headings->cells.length &&
           memcmp(row->cells.bytes, headings->cells.bytes, row->cells.length) == 0;
}

const Row *body_next(Body *body)
{
    const Row *row = &body->table.row;
    body->after_gap = !row->filled;
    while (!body->table.broken && table_next(&body->table)) {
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
    return !body->table.broken || problem_set(problem, "%s", body->table.problem.text);
}

void body_add_warning(const Body *body, Buffer *warnings)
{
    if (body->skipped_count)
        buffer_format(warnings, "line %zu: skipped a comment or a repeated header (%zu in all)\n",
                      body->first_skipped_line, body->skipped_count);
}

void body_close(Body *body)
{
    table_close(&body->table);
    buffer_free(&body->headings.cells);
}

bool body_refuse_width(const Body *body, size_t cell_count, Problem *problem)
{
    return problem_set(problem,
                       "line %zu: %zu cells, but the header has %zu: quote a cell that has a "
                       "separator in it",
                       body->table.row.line, cell_count, body->headings.count);
}
