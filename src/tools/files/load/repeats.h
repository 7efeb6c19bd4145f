/* Rows that are each right, but that together do not mean what they seem to: two counts of one
 * item, two values for one setting, a seat that comes twice, and seats that each stand alone. With
 * --sum the counts are added up instead.
 *
 * A zeroed Repeats has seen nothing, and owns what it keeps in its arena. It keeps a little
 * for each item, setting, row of seats and SEAT_LABEL. */
#pragma once

#include "base/map.h"
#include "base/numbers.h"
#include "files/load/request_file.h"

typedef struct {
    bool adds_up;  /* Set it before the first row. */
    Map counts;    /* From an item to its stock take. */
    Map sums;      /* From a line to the stock take that it shares with others. */
    Map settings;  /* From an event or an option, and a setting, to its value. */
    Map seat_rows; /* From an event and a row of seats to the size of its last run. */
    Map seats;     /* From an event and a seat to its line. */
    Arena arena;
} Repeats;

/* Call it for each row, in the file's order. Returns false for a bad one, and then `also_bad` may
 * get the earlier lines that count the same item. */
bool repeats_check(Repeats *repeats, Table *table, const RowRequest *row, const Request *request,
                   Numbers *also_bad, Problem *problem);

/* The caller passes each run that `was_joined` from lines with a SEAT_LABEL. */
void repeats_note_run(Repeats *repeats, Table *table, const Request *request, size_t line,
                      bool was_joined);

/* For a good row, once all have been checked. The first of an item's rows gets their total, in
 * `arena`. Returns false for the others, which are not to be sent. */
bool repeats_apply_sum(const Repeats *repeats, RowRequest *row, Arena *arena);
