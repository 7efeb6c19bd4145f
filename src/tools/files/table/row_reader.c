#include "files/table/row_reader.h"

#include "base/memory.h"

#define MAX_ROW_BYTES MIB
#define PARSER_GROWTH_BYTES (2 * KIB)

Span cursor_take_line(Cursor *cursor)
{
    Span line = cursor->text;
    const char *end = memchr(line.bytes, '\n', line.length);
    if (end)
        line.length = (size_t)(end - line.bytes) + 1;
    cursor->text = (Span){line.bytes + line.length, cursor->text.length - line.length};
    cursor->line++;
    return line;
}

void row_reader_open(RowReader *reader, Cursor start, char delimiter)
{
    *reader = (RowReader){.next = start};
    REQUIRE(csv_init(&reader->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL) == 0);
    csv_set_delim(&reader->parser, (unsigned char)delimiter);
    csv_set_blk_size(&reader->parser, PARSER_GROWTH_BYTES);
}

void row_reader_close(RowReader *reader)
{
    csv_free(&reader->parser);
    buffer_free(&reader->row.cells);
}

static void on_cell(void *bytes, size_t length, void *context)
{
    Row *row = &((RowReader *)context)->row;
    Span cell = cell_trim((Span){length ? bytes : "", length});
    buffer_add_bytes(&row->cells, cell.bytes, cell.length);
    buffer_add_char(&row->cells, '\0');
    row->count++;
    if (cell.length) {
        row->filled++;
        row->width = row->count;
    }
}

static void on_row_end(int terminator, void *context)
{
    (void)terminator;
    ((RowReader *)context)->row_ended = true;
}

/* Quoted cells are read strictly, or a lost quote would swallow the rows after it. A quote in the
 * middle of a plain cell, as in 5" disk, is only text. */
static bool feed(RowReader *reader, Span line)
{
    struct csv_parser *parser = &reader->parser;
    unsigned char strict = (unsigned char)csv_get_opts(parser);
    for (size_t at = 0;; at++) {
        at += csv_parse(parser, line.bytes + at, line.length - at, on_cell, on_row_end, reader);
        if (at == line.length)
            return true;
        if (parser->quoted)
            return false;
        csv_set_opts(parser, strict & ~CSV_STRICT);
        REQUIRE(csv_parse(parser, line.bytes + at, 1, on_cell, on_row_end, reader) == 1);
        csv_set_opts(parser, strict);
    }
}

static bool break_off(RowReader *reader, const char *cause)
{
    reader->broken = true;
    return problem_set(&reader->problem, "line %zu: %s", reader->row.line, cause);
}

bool row_reader_next(RowReader *reader)
{
    reader->row = (Row){.line = reader->next.line, .cells = reader->row.cells};
    buffer_clear(&reader->row.cells);
    reader->row_ended = false;

    size_t row_bytes = 0;
    while (!reader->row_ended && reader->next.text.length) {
        Span line = cursor_take_line(&reader->next);
        row_bytes += line.length;
        if (row_bytes > MAX_ROW_BYTES)
            return break_off(reader, "the row is longer than 1 MiB");
        if (!feed(reader, line))
            return break_off(reader, "a quoted cell does not end at its closing quote");
    }
    if (!reader->row_ended && csv_fini(&reader->parser, on_cell, on_row_end, reader) != 0)
        return break_off(reader, "a quote is never closed");
    return reader->row_ended;
}
