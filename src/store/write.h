/* Turning the rules' objects into rows: the reverse of rows.h. */
#pragma once

#include "rules/book.h"
#include "store/script.h"

/* Inserts or updates all that is new or changed under these events, but not their own rows. The
 * arena must outlast the script. */
void write_rows(Script *script, Arena *arena, List events);
