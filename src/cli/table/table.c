#include "cli/table/table.h"

#include "base/memory.h"

#define MAX_ROW_BYTES MIB
#define PARSER_GROWTH_BYTES (32 * KIB)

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

void table_open(Table *table, Cursor start, char delimiter)
{
    *table = (Table){.next = start};
    REQUIRE(csv_init(&table->parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL) == 0);
    csv_set_delim(&table->parser, (unsigned char)delimiter);
    csv_set_blk_size(&table->parser, PARSER_GROWTH_BYTES);
}

void table_close(Table *table)
{
    csv_free(&table->parser);
    buffer_free(&table->row.cells);
}

static void on_cell(void *bytes, size_t length, void *context)
{
    Row *row = &((Table *)context)->row;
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
    ((Table *)context)->row_ended = true;
}

/* Quoted cells are read strictly, or a lost quote would swallow the rows after it. A quote in the
 * middle of a plain cell, as in 5" disk, is only text. */
static bool feed(Table *table, Span line)
{
    struct csv_parser *parser = &table->parser;
    unsigned char strict = (unsigned char)csv_get_opts(parser);
    for (size_t at = 0;; at++) {
        at += csv_parse(parser, line.bytes + at, line.length - at, on_cell, on_row_end, table);
        if (at == line.length)
            return true;
        if (parser->quoted)
            return false;
        csv_set_opts(parser, strict & ~CSV_STRICT);
        REQUIRE(csv_parse(parser, line.bytes + at, 1, on_cell, on_row_end, table) == 1);
        csv_set_opts(parser, strict);
    }
}

static bool break_off(Table *table, const char *cause)
{
    table->broken = true;
    return problem_set(&table->problem, "line %zu: %s", table->row.line, cause);
}

bool table_next(Table *table)
{
    table->row = (Row){.line = table->next.line, .cells = table->row.cells};
    buffer_clear(&table->row.cells);
    table->row_ended = false;

    size_t row_bytes = 0;
    while (!table->row_ended && table->next.text.length) {
        Span line = cursor_take_line(&table->next);
        row_bytes += line.length;
        if (row_bytes > MAX_ROW_BYTES)
            return break_off(table, "the row is longer than 1 MiB");
        if (!feed(table, line))
            return break_off(table, "a quoted cell does not end at its closing quote");
    }
    if (!table->row_ended && csv_fini(&table->parser, on_cell, on_row_end, table) != 0)
        return break_off(table, "a quote is never closed");
    return table->row_ended;
}

const char *row_cell(const Row *row, size_t index)
{
    if (index >= row->count)
        return "";
    const char *cell = row->cells.bytes;
    while (index--)
        cell = cell_after(cell);
    return cell;
}
