/* Prints a listing's rows on standard output, as CSV with a header or as one JSON object a line. */
#pragma once

#include "base/buffer.h"
#include "reports/listing.h"

/* It owns its buffers until row_printer_free(). */
typedef struct {
    const ListingColumn *columns;
    bool as_json;
    int64_t row_count;
    Buffer value;
    Buffer out;
} RowPrinter;

RowPrinter row_printer_start(const ListingColumn *columns, bool as_json);

/* A RowVisitor, whose context is the printer. Rows are gathered, so the last ones need a flush. */
bool row_printer_add(char *const *values, void *context, Problem *problem);

bool row_printer_flush(RowPrinter *printer, Problem *problem);
void row_printer_free(RowPrinter *printer);
