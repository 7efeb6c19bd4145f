/* Timers, for holds and for codes alike. A timer says "at this time, look at that range of rows".
 * It is left alone when those rows are confirmed, extended or handed out, so none of those changes
 * updates an index. */
#pragma once

#include "rules/changes.h"
#include "rules/needs.h"

typedef struct {
    int64_t due_ms;
    int64_t first;
    int64_t last;
} TimerRow;

/* The timers that one transaction works off. */
typedef struct DueTimers {
    const Need *page;
    const Need *next;
    List timers;      /* TimerRow. */
    int64_t later_ms; /* The first timer that is not among them, or NONE. */
    bool are_chosen;

    /* For the part whose timers they are. */
    const Need *rows_need;
    List rows;
    bool is_done;
} DueTimers;

/* Loads the timers that are due from `first_ms` to `last_ms`, and chooses as many as the budget has
 * room for. That may be none. */
bool timers_need_due(Context *context, Event *event, DueTimers *due, NeedKind kind,
                     int64_t first_ms, int64_t last_ms);

/* Asks for the rows of each chosen timer, by the given need. */
bool timers_need_rows(Context *context, DueTimers *due, Need need);

/* Deletes the chosen timers, and moves `next_ms` on. */
void timers_finish(Context *context, Event *event, DueTimers *due, TableId table, int64_t *next_ms);

/* Writes a timer, and brings `next_ms` forward if need be. The caller may lengthen its range. */
TimerRow *timers_add(Context *context, Event *event, TableId table, TimerRow timer,
                     int64_t *next_ms);
