#include "files/row_printer.h"

#include <stdlib.h>

#include "base/clock.h"
#include "base/memory.h"
#include "files/table/cell.h"
#include "protocol/json.h"
#include "terminal/stream.h"

#define FLUSH_BYTES (64 * KIB)

/* The value as it is shown, valid until the next call, or NULL if it is missing. */
static const char *present(RowPrinter *printer, const ListingColumn *column, const char *value)
{
    /* CSV output puts an apostrophe before a formula. A value that starts with an apostrophe gets
     * one too, so a reader can always take a leading one off. */
    bool needs_apostrophe = column->kind == COLUMN_EXACT_TEXT && !printer->as_json &&
                            *value == '\'' && !cell_needs_apostrophe(value);
    buffer_clear(&printer->value);
    if (needs_apostrophe)
        buffer_format(&printer->value, "'%s", value);
    else if (column->kind == COLUMN_ROW_NUMBER)
        buffer_add_number(&printer->value, printer->row_count);
    else if (value && column->kind == COLUMN_TIME)
        clock_add_time(&printer->value, strtoll(value, NULL, 10));
    else if (value && column->kind == COLUMN_JSON)
        stream_add_json(&printer->value, value);
    else
        return value;
    return buffer_text(&printer->value);
}

static void add_json_member(Buffer *out, const ListingColumn *column, const char *value,
                            bool is_first)
{
    if (is_first)
        buffer_add_char(out, '{');
    json_key(out, column->name);
    if (value && column->kind != COLUMN_JSON && column->kind != COLUMN_ROW_NUMBER)
        json_add_string(out, value);
    else
        buffer_add(out, value ? value : "null");
}

static void add_csv_cell(Buffer *out, const char *value, bool is_first)
{
    if (!is_first)
        buffer_add_char(out, ',');
    cell_add(out, value ? value : "");
}

bool row_printer_add(char *const *values, void *context, Problem *problem)
{
    RowPrinter *printer = context;
    printer->row_count++;
    for (size_t i = 0; printer->columns[i].name; i++) {
        const char *value = present(printer, &printer->columns[i], values[i]);
        if (printer->as_json)
            add_json_member(&printer->out, &printer->columns[i], value, i == 0);
        else
            add_csv_cell(&printer->out, value, i == 0);
    }
    buffer_add(&printer->out, printer->as_json ? "}\n" : "\n");
    return printer->out.length < FLUSH_BYTES || row_printer_flush(printer, problem);
}

RowPrinter row_printer_start(const ListingColumn *columns, bool as_json)
{
    RowPrinter printer = {.columns = columns, .as_json = as_json};
    if (as_json)
        return printer;
    for (size_t i = 0; columns[i].name; i++)
        add_csv_cell(&printer.out, columns[i].name, i == 0);
    buffer_add_char(&printer.out, '\n');
    return printer;
}

bool row_printer_flush(RowPrinter *printer, Problem *problem)
{
    return stream_print(&printer->out, problem);
}

void row_printer_free(RowPrinter *printer)
{
    buffer_free(&printer->value);
    buffer_free(&printer->out);
}
