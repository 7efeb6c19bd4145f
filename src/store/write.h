/* Turning the rules' objects into rows: the reverse of rows.h. */
#pragma once

#include "rules/batch.h"
#include "store/sql/statements.h"

/* Inserts or updates all that is new or changed under these events, but not their own rows. The
 * arena must outlast the statements. */
void write_rows(Statements *statements, Arena *arena, List events);
