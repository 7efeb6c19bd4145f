/* Reading a checked file again as the requests that are sent: without its bad rows, with its counts
 * added up, and with its single seats joined into runs.
 *
 * A JoinedFile borrows what it is opened with, and owns the rest until joined_file_close(). */
#pragma once

#include "files/load/checked_file.h"
#include "files/load/seat_run.h"

typedef struct {
    const CheckedFile *checked;
    RequestFile file;
    RowRequest row;
    bool has_row; /* It was read, and belongs to the next request. */
    SeatRun run;
} JoinedFile;

void joined_file_open(JoinedFile *joined, const CheckedFile *checked);

/* Returns false at the end. The request lasts until the next is read. */
bool joined_file_next(JoinedFile *joined, RowRequest *request);

void joined_file_close(JoinedFile *joined);

/* Reads it once, if need be, to bring its `hash` and `repeats` in line with what will be sent. */
void joined_file_review(CheckedFile *checked);
