/* A hall as people see it: its rows from the front, and each row's runs of seats from the left.
 * `status` and the console both draw this. Reading it blocks, and takes no lock. */
#pragma once

#include "base/list.h"
#include "store/client/query.h"

/* The letters in HallRun.seats. All but the last are those that a run stores. */
#define SHOWN_FREE '.'
#define SHOWN_CONFIRMED 'x'
#define SHOWN_BLOCKED '#'
#define SHOWN_REMOVED '_'
#define SHOWN_HELD 'h'

typedef struct {
    const char *row;
    const char *name_start; /* With a label after it, this is a seat's name. */
    const char *option;     /* Or NULL. */
    const char *labels;     /* Separated by tabs. */
    char *seats;
} HallRun;

typedef struct {
    const char *name;
    List runs; /* Of HallRun. */
} HallRow;

typedef struct {
    List rows;       /* Of HallRow. A row whose seats were all removed is left out. */
    bool is_partial; /* A limit left some runs or some holds unread. */
} Hall;

typedef struct {
    int64_t runs, holds;
} HallLimits;

/* `arena` owns what is read. An event without seats has no rows. */
bool hall_read(Hall *hall, Arena *arena, MYSQL *mysql, const char *event, HallLimits limits,
               Problem *problem);
