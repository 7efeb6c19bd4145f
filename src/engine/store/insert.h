/* Inserting rows, in as few statements as will do. Parsing is a third of what an INSERT costs the
 * server, so a statement names only the columns that its rows need, and many rows go as arrays
 * where the server takes those. */
#pragma once

#include "store/table_writer.h"

void insert_rows(const TableWriter *writer, List writes);

/* Inserts the rows, and sets only the `updated` columns of those that exist already. So one
 * statement can give many rows different values. Each row is sent whole, in case it does not exist.
 * A locked table's rows must exist, so they are sent with only their key and those columns. */
void insert_or_update_rows(const TableWriter *writer, List writes, ColumnSet updated);
