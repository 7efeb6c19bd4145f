/* A file for `load`. The first reading judges each row as the daemon will, and beside the others.
 * Later readings give the requests that are sent: without the bad rows, with counts added up, and
 * with single seats joined into runs.
 *
 * The caller fills in the first members and zeroes the rest. A CheckedFile owns all but its `run`
 * until checked_file_free(), which must follow a failure too. */
#pragma once

#include "files/load/repeats.h"
#include "files/load/row_id.h"
#include "files/load/seat_run.h"

typedef struct {
    RequestFile file;
    const char *run;
    bool skips_bad;
    /* Gets each bad row's line and cause, once it has been counted. */
    void (*report)(void *context, const char *fault);
    void *context;
    Repeats repeats;

    size_t good_count, bad_count;
    size_t left_out_count; /* By --where. */
    bool may_create_events, has_other_than_restocks;
    bool has_labels;
    Buffer bad_lines; /* A bit for each line, up to the last bad one. */
    LoadHash hash;

    RowRequest row; /* These four are the state of a later reading. */
    bool has_row;   /* It was read, and belongs to the next request. */
    SeatRun seats;
    size_t number;
} CheckedFile;

/* Fails unless there are rows to send. Even then, the table may have doubts. */
bool checked_file_read(CheckedFile *checked, Problem *problem);

/* Starts a later reading. */
void checked_file_rewind(CheckedFile *checked);

/* Returns false at the end. The request lasts until the next is read. */
bool checked_file_next(CheckedFile *checked, RowRequest *request);

void checked_file_free(CheckedFile *checked);
