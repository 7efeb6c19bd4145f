/* Reading a file in which each row is one request. It holds one row at a time, so the file is read
 * once to check it, and again to send it.
 *
 * A RequestFile borrows its text and its rules, and owns the rest until request_file_close(). */
#pragma once

#include "files/load/built_cells.h"
#include "files/load/unshipped.h"
#include "producer/client.h"
#include "protocol/parse.h"

/* How rows become requests. */
typedef struct {
    List shared; /* Of Member: the fields that all rows have. */
    ColumnRules columns;
    bool keeps_data; /* Columns that are no field go into `data`. */
    bool adds_up_counts;
    const Suspects *suspects;
} RowRules;

/* It lasts until the next is read. */
typedef struct {
    size_t line;
    List members;      /* Of Member. */
    size_t row_count;  /* More than 1 once rows have been joined. */
    const char *label; /* The JSON of a SEAT_LABEL, which is then also its one of `labels`. */
} RowRequest;

typedef struct {
    const RowRules *rules;
    RecordReader reader;
    Doubt lookalikes;
    BuildDoubts build_doubts;
    Unshipped unshipped;
    Arena row_arena;
} RequestFile;

/* The text is from records_prepare(). Call request_file_close() even after a failure. */
bool request_file_open(RequestFile *file, const Buffer *text, const Header *known_header,
                       const RowRules *rules, Problem *problem);

RecordResult request_file_next(RequestFile *file, RowRequest *request, Problem *problem);

/* It is the same for rows that differ only in their ids and in `field`. */
uint64_t row_hash_without(const RowRequest *row, const char *field);

/* Writes the request's message. It gets `id` unless it has one. */
void request_file_write(Buffer *message, const RowRequest *request, const char *id,
                        const char *reply_key);

/* Puts into `message` what `client` would push for the request, and reads it as the daemon will. */
void request_file_parse(Parsed *parsed, Arena *arena, Buffer *message, const RowRequest *request,
                        const char *id, const RetryingClient *client);

/* Adds a line for each doubt about what was read so far. */
void request_file_add_warnings(const RequestFile *file, Buffer *warnings);

void request_file_close(RequestFile *file);
