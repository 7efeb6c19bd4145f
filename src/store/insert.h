/* An INSERT that names only the columns that its rows need. The server parses a NULL about as
 * slowly as any other value, and most columns of the busiest tables mostly have nothing to say. */
#pragma once

#include "base/list.h"
#include "store/script.h"

#define MOST_CELLS 32

typedef struct {
    const char *column;
    bool is_needed;   /* Otherwise leaving it out would give the same value. */
    int64_t number;   /* NONE for NULL. */
    const char *text; /* In place of the number, if set. */
} Cell;

typedef struct {
    const char *name;
    /* Gives the same columns for every row, and returns how many. Its texts need last only until
     * it is called again. */
    size_t (*fill)(const void *row, Cell cells[MOST_CELLS]);
    /* If above 0, the rows exist, and the cells after this many overwrite what they have. */
    size_t key_cells;
} Table;

void insert_rows(Script *script, const Table *table, List rows);
