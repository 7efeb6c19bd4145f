/* Rows that are each right, but that together do not mean what they seem to: two counts of one
 * item, two values for one setting, and a row of seats that comes one seat at a time.
 *
 * A zeroed Repeats has seen nothing, and owns what it keeps until repeats_free(). It keeps a little
 * for each item, setting and row of seats. */
#pragma once

#include "base/map.h"
#include "base/problem.h"
#include "cli/table/doubtful_cells.h"
#include "rules/request.h"

typedef struct {
    Map counts;    /* From an item to its stock take. */
    Map settings;  /* From an event or an option, and a setting, to its value. */
    Map seat_rows; /* From an event and a row of seats to the size of its last run. */
    Doubt replaced_settings, lone_seats;
    size_t first_replaced_line;
    Arena arena;
} Repeats;

/* Call it for each request, in the file's order. Returns false for a bad row. */
bool repeats_check(Repeats *repeats, const Request *request, size_t line, Problem *problem);

/* Adds a line for each doubt. */
void repeats_add_warnings(const Repeats *repeats, Buffer *warnings);

void repeats_free(Repeats *repeats);
