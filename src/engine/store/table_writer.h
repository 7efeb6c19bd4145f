/* What inserting, updating and deleting one table's rows have in common. */
#pragma once

#include "store/rows.h"
#include "store/sql/statements.h"

/* It borrows all three. The arena must outlast the statements. */
typedef struct TableWriter {
    Statements *statements;
    Arena *arena;
    const Table *table;
} TableWriter;

const char *table_writer_event_column(const TableWriter *writer);

/* Adds statements that start with `head` and go on with a condition, which together pick exactly
 * the rows of these writes. */
void table_writer_pick_rows(const TableWriter *writer, const char *head, List writes);
