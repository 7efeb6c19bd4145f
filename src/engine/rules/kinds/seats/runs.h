/* The plan of a hall: its runs of adjacent seats, and which seats are free. Runs are loaded by the
 * group. A seat's number is MAX_RUN_SEATS times its run, plus its position; both count from 0. The
 * event's arena owns the runs. */
#pragma once

#include "base/numbers.h"
#include "rules/kinds/seats/gaps.h"

#define SEAT_FREE '.'
#define SEAT_TAKEN 'x'
#define SEAT_BLOCKED '#'

/* A hole. It keeps its label, and its number never goes to a seat of another name, because an
 * expired hold may still list that number. */
#define SEAT_REMOVED '_'

typedef struct {
    int64_t run;
    const char *row_name;
    const char *option_name;
    const char *labels; /* Separated by tabs. */
    const char *states; /* A character for each seat. */
} RunRow;

/* A seat's name. The view headcount_named_runs makes it in the same way. */
const char *runs_make_name(Arena *arena, const char *row, const char *label);

/* Asks for the runs of these seats. The functions below need a seat's run to be loaded. */
bool runs_need(Context *context, Event *event, Numbers seats);

/* False only if the row of the seat's run has gone missing. */
bool runs_have_seat(Event *event, int64_t seat);

char runs_seat_state(Event *event, int64_t seat);
Option *runs_seat_class(Event *event, int64_t seat);
const char *runs_seat_row(Event *event, int64_t seat);
const char *runs_seat_name(Event *event, int64_t seat);
void runs_set_seats(Context *context, Event *event, Numbers seats, char state);

/* Finds the best block of a size that the class has: one that leaves no lone free seat beside it,
 * then in the earliest run, then nearest the run's middle, then lowest. */
bool runs_need_best_block(Context *context, Event *event, const Option *price_class, int64_t size,
                          int64_t *first_seat);

/* Whether taking these free seats, which are sorted, leaves a lone free seat that another choice in
 * the same run would not. */
bool runs_leave_lone_seat(Event *event, Numbers seats);

/* Asks for the group that a new run would join. */
bool runs_need_last(Context *context, Event *event);

/* Adds a run, and returns its seats. There is no undoing it. */
Numbers runs_add(Context *context, Event *event, const char *row, List labels, Option *price_class);

/* Whether only holes follow the seat in its run. */
bool runs_is_last_seat(Event *event, int64_t seat);

/* The numbers that seats with these labels would get after a run's last seat, or none if the run
 * would be too long. A label that was removed from that part of the run gets its old number. */
Numbers runs_number_after(Event *event, int64_t last_seat, List labels);

/* Adds the seats that runs_number_after() numbered, as free ones. There is no undoing it. */
void runs_extend(Context *context, Event *event, Numbers seats, List labels);

/* Asks for every run. A recount must call it before anything asks for a single group. */
bool runs_need_all(Context *context, Event *event);

/* RunRow: the runs that are loaded. */
List runs_all(const Event *event);

/* Makes the index of gaps anew. Every run must be loaded. */
void runs_make_index(Context *context, Event *event);

void runs_write(Context *context, Event *event);
