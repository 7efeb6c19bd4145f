/* Making a request of each record of a table. It holds one row at a time, so the file is read once
 * to check it, and again to send it.
 *
 * The caller fills in a RequestFile's first members and zeroes the rest. Its table owns it all. */
#pragma once

#include "files/table/statuses.h"
#include "producer/client.h"
#include "protocol/parse.h"

typedef struct {
    Table table;
    List shared; /* Of Member: the fields that all rows have. */
    const RetryingClient *client;
    Statuses statuses;
} RequestFile;

/* It lasts until the next is read. */
typedef struct {
    size_t line;
    List members;     /* Of Member. */
    size_t row_count; /* More than 1 once rows have been joined. */
    size_t number;    /* See row_id.h. */
    Record record;
    const Cell *label;       /* A SEAT_LABEL, which is then also its one of `labels`. */
    const char *placeholder; /* The fault of a user or a code like NULL, or else NULL. */
    bool was_negative;       /* Its count, which is now 0. */
} RowRequest;

bool request_file_open(RequestFile *file, Problem *problem);
RecordResult request_file_next(RequestFile *file, RowRequest *request, Problem *problem);

/* It is the same for rows that differ only in their ids and in `field`. */
uint64_t row_hash_without(const RowRequest *row, const char *field);

/* Writes the request's message. It gets `id` unless it has one. */
void request_file_write(Buffer *message, const RowRequest *request, const char *id,
                        const char *reply_key);

/* Reads the message that the file's client would push, as the daemon will. Returns that message.
 * It and `parsed` live in `arena`. */
const char *request_file_parse(const RequestFile *file, const RowRequest *request, const char *id,
                               Parsed *parsed, Arena *arena);
