/* Joining lines that each have one seat, in the column `label`, into one `add_seats`.
 *
 * A zeroed SeatRun is empty, and owns what it keeps until seat_run_clear(). */
#pragma once

#include "files/load/request_file.h"

typedef struct {
    RowRequest request; /* The first line's. Its `row_count` is 0 while the run is empty. */
    const char *last_label;
    int64_t step; /* 1 or -1 once numbered labels have gone up or down. */
    Buffer labels;
    Arena arena;
} SeatRun;

/* Adds a row that has a label, unless its seat is not next to the run's last. */
bool seat_run_add(SeatRun *run, const RowRequest *row);

/* Ends a run that is not empty. The request lasts until seat_run_clear(). */
RowRequest seat_run_finish(SeatRun *run);

void seat_run_clear(SeatRun *run);
