/* Reading a table or JSON Lines as records: rows whose values have headings. It knows which fields
 * the headings name, but not what their values mean.
 *
 * A RecordReader borrows its file and its rules. It owns the rest until records_close(). */
#pragma once

#include "base/list.h"
#include "files/load/columns.h"
#include "files/table/body.h"
#include "files/table/doubtful_cells.h"
#include "files/table/suspect_cells.h"
#include "files/table/text_file.h"

typedef struct {
    const char *heading; /* As it was written. */
    const char *column;  /* The same, as header_fold() gives it. */
    const char *field;   /* The name that it stands for, which may be no field's, or empty. */
    const char *value;   /* Never empty. */
    bool is_json;        /* Of the value. */
    bool is_source;      /* A Template names it. */
} RecordCell;

typedef struct {
    size_t line;
    List cells;   /* Of RecordCell. */
    List dropped; /* Likewise: those that stand for no field. */
    List sources; /* Those of either list that a Template names. */
} Record;

typedef enum {
    RECORD_READ,
    RECORD_BAD,    /* The problem says why. Reading may go on. */
    RECORD_BROKEN, /* Likewise, but the rest of the file cannot be read. */
    RECORD_END,
} RecordResult;

typedef struct {
    const Buffer *file;
    const ColumnRules *rules;
    const Suspects *suspects;
    bool is_json;
    Cursor next_line;
    Doubt json_comments;
    Header header;
    Body body;
    List columns; /* Of RecordCell, without values. */
    bool has_ended;
    CellDoubts doubts;
    Arena arena;
} RecordReader;

/* Call it once, before any reader opens the file. */
bool records_prepare(Buffer *file, Problem *problem);

/* `known_header` is that of an earlier reader, or NULL. Call records_close() even after a failure.
 */
bool records_open(RecordReader *reader, const Buffer *file, const Header *known_header,
                  const ColumnRules *rules, const Suspects *suspects, Problem *problem);

/* The record is put into `arena`. */
RecordResult records_next(RecordReader *reader, Record *record, Arena *arena, Problem *problem);

/* Adds a line for each doubt about what was read so far. */
void records_add_warnings(const RecordReader *reader, Buffer *warnings);

void records_close(RecordReader *reader);
