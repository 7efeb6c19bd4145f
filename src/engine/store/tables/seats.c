/* A hall: its runs, its seats by name, who has which, and the index of its gaps. */
#include "rules/kinds/seats/seats.h"

#include "store/tables/table.h"

static const Column RUN_COLUMNS[] = {
    {"run", offsetof(RunRow, run), NUMBER},
    {"row_name", offsetof(RunRow, row_name), TEXT},
    {"option_name", offsetof(RunRow, option_name), TEXT},
    {"labels", offsetof(RunRow, labels), TEXT},
    {"states", offsetof(RunRow, states), TEXT},
};

static const Shape RUN_SHAPE = {ARRAY(RUN_COLUMNS)};

static const Query RUN_QUERIES[] = {
    {NEED_RUNS, &RUN_SHAPE, "headcount_runs t" BY_KEY, PICK_NUMBERS, "run"},
    {NEED_ALL_RUNS, &RUN_SHAPE, "headcount_runs t" BY_KEY, PICK_EVENT},
};

const Table RUNS_TABLE = {"headcount_runs", &RUN_SHAPE, 1, ARRAY(RUN_QUERIES)};

static const Column SEAT_COLUMNS[] = {
    {"name", offsetof(SeatRow, name), TEXT},
    {"number", offsetof(SeatRow, number), NUMBER},
};

static const Shape SEAT_SHAPE = {ARRAY(SEAT_COLUMNS)};

static const Query SEAT_QUERIES[] = {
    {NEED_SEAT, &SEAT_SHAPE, "headcount_seats t" BY_KEY, PICK_TEXT, "name"},
};

const Table SEATS_TABLE = {"headcount_seats", &SEAT_SHAPE, 1, ARRAY(SEAT_QUERIES)};

static const Column TAKEN_COLUMNS[] = {
    {"number", offsetof(TakenSeatRow, number), NUMBER},
    {"registration_seq", offsetof(TakenSeatRow, registration_seq), NUMBER},
};

static const Shape TAKEN_SHAPE = {ARRAY(TAKEN_COLUMNS)};

static const Query TAKEN_QUERIES[] = {
    {NEED_TAKEN_SEATS, &TAKEN_SHAPE, "headcount_taken_seats t" BY_KEY, PICK_EVENT},
    {NEED_STRAY_SEATS, &TAKEN_SHAPE,
     "headcount_taken_seats t" BY_KEY " LEFT JOIN headcount_registrations r" BY_KEY
     " ON r.event_id=t.event_id AND r.seq=t.registration_seq AND r.state IN ('confirmed','held')",
     PICK_EVENT, .rest = "AND r.seq IS NULL"},
};

const Table TAKEN_SEATS_TABLE = {"headcount_taken_seats", &TAKEN_SHAPE, 1, ARRAY(TAKEN_QUERIES)};

static const Column GAPS_COLUMNS[] = {
    {"option_name", offsetof(SeatGapsRow, option_name), TEXT},
    {"gaps", offsetof(SeatGapsRow, gaps), TEXT},
};

static const Shape GAPS_SHAPE = {ARRAY(GAPS_COLUMNS)};

static const Query GAPS_QUERIES[] = {
    {NEED_SEAT_GAPS, &GAPS_SHAPE, "headcount_seat_gaps t" BY_KEY, PICK_EVENT},
};

const Table SEAT_GAPS_TABLE = {"headcount_seat_gaps", &GAPS_SHAPE, 1, ARRAY(GAPS_QUERIES)};
