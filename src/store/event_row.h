/* An event's own row, both ways. Its columns follow from the event's Terms and Counts. */
#pragma once

#include "rules/batch.h"
#include "store/sql/statements.h"

/* The columns that event_row_read() expects. */
void event_row_add_columns(Buffer *sql);

/* Finds or adds the event in the batch, and fills it in. */
void event_row_read(Batch *batch, char **row);

/* Raises each event's version, and writes what has changed in its row. */
void event_row_write_all(Statements *statements, Arena *arena, List events);
