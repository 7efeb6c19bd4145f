/* Rows for one table, in as few statements as will do. Parsing is a third of what an INSERT costs
 * the server, so a statement names only the columns that its rows need, and many rows go as arrays
 * where the server takes those. */
#pragma once

#include "base/list.h"
#include "store/sql/statements.h"

#define MOST_CELLS 32

typedef struct {
    const char *column;
    bool is_text;
    bool is_needed; /* Otherwise leaving its column out comes to the same. */
    Value value;
} Cell;

#define NUMBER(column, n) ((Cell){column, false, true, {.number = (n)}})
#define TEXT(column, t) ((Cell){column, true, true, {.text = (t)}})
#define NUMBER_UNLESS(column, n, usual) ((Cell){column, false, (n) != (usual), {.number = (n)}})
#define TEXT_IF_ANY(column, t) ((Cell){column, true, (t) != NULL, {.text = (t)}})

/* Set the first four, and zero the rest. The arena, and the rows' texts, must outlast the
 * statements.
 */
typedef struct {
    Statements *statements;
    Arena *arena;
    const char *table;
    /* Above 0, a row that exists is updated: it keeps this many cells, and takes the others. */
    size_t kept_cells;

    Cell columns[MOST_CELLS];
    size_t column_count;
    List rows; /* Each is an array of Value. */
    size_t bytes;
} Insert;

/* Every row must have the same columns. */
void insert_cells(Insert *insert, const Cell *cells, size_t count);
#define INSERT_ROW(insert, ...)                       \
    do {                                              \
        const Cell cells[] = {__VA_ARGS__};           \
        insert_cells(insert, cells, COUNT_OF(cells)); \
    } while (0)

void insert_end(Insert *insert);
