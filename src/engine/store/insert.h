/* Inserting rows, in as few statements as will do. Parsing is a third of what an INSERT costs the
 * server, so a statement names only the columns that its rows need, and many rows go as arrays
 * where the server takes those. */
#pragma once

#include "store/table_writer.h"

void insert_rows(const TableWriter *writer, List writes);

/* Where a row exists, it takes the `updated` columns instead. That is how one statement gives rows
 * different values. Each row is whole and true, so it would be right even if it did not exist.
 * Only a locked row, which must exist, goes without its other columns. */
void insert_or_update_rows(const TableWriter *writer, List writes, ColumnSet updated);
