/* The one reader of `load` and `import`. It reads a table, a plain list or JSON Lines as records:
 * rows whose values have headings. It passes over what people put among the rows (empty rows,
 * comments, the header again) and the rows that --where leaves out. It knows which fields the
 * headings name, but not what their values mean.
 *
 * The caller fills in a Table's first members and zeroes the rest. The Table owns all but its
 * `suspects` until table_close(), which must follow a failure too. */
#pragma once

#include "base/map.h"
#include "files/table/columns.h"
#include "files/table/doubts.h"
#include "files/table/header.h"
#include "files/table/suspect_cells.h"
#include "files/table/text_file.h"

typedef struct {
    const char *heading; /* As it was written. */
    const char *column;  /* The same, as header_fold() gives it. */
    const char *field;   /* The name that it stands for, which may be no field's. */
    bool is_dropped;     /* It stands for no name. */
    Suspect meaning;     /* What the heading suggests, or SUSPECT_COUNT. */
    const char *text;
    const char *json; /* The value's own spelling, in JSON Lines only. */
    bool is_marked;   /* It was written like ="007", so its text is meant. */
} Cell;

typedef struct {
    size_t line;
    Cursor start;
    List cells; /* Of Cell, without the empty ones. */
} Record;

typedef enum {
    RECORD_READ,
    RECORD_BAD,    /* The problem says why. Reading may go on. */
    RECORD_BROKEN, /* Likewise, but the rest of the file cannot be read. */
    RECORD_END,
} RecordResult;

typedef struct {
    const Suspects *suspects;
    bool is_as_is;
    bool holds_codes; /* Then it cannot be JSON Lines. */
    bool may_be_list; /* Then it need have no header. */
    Buffer text;      /* From text_file_read(). */
    ColumnRules rules;

    Doubts doubts;
    bool is_json;
    Header header;
    Row headings;
    List columns;  /* Of Cell, without values. */
    Map json_keys; /* From a key to such a Cell. */
    RowReader rows;
    bool after_gap;        /* The row follows an empty one. */
    size_t left_out_count; /* By --where. */
    Arena arena;           /* It owns the `rules` too. */
    Arena row_arena;       /* It is emptied for each record. */
} Table;

/* Finds the header, and checks that it has the columns that the rules name. */
bool table_open(Table *table, Problem *problem);
void table_close(Table *table);

/* Goes back to the first row. */
void table_rewind(Table *table);

/* The record lasts until the next is read. */
RecordResult table_next(Table *table, Record *record, Problem *problem);

/* Reads an earlier record once more, beside the present one. */
Record table_read_again(Table *table, Cursor start);

/* These give NULL if the cell is empty. */
const Cell *record_cell(const Record *record, const char *column);
const Cell *record_field(const Record *record, const char *field);

/* Notes a doubt if the cell, which should be a name, looks like a spreadsheet's number or date. */
void table_doubt_name(Table *table, size_t line, const Cell *cell);

/* For the cell of a user or a code. Fails if it is what a program writes for a missing value. */
bool table_check_not_placeholder(const Table *table, size_t line, const Cell *cell,
                                 Problem *problem);
