/* The index that finds seats together. A gap is a stretch of free seats in a run, as long as it can
 * be. For each price class, one row holds the lengths of the gaps in each group of runs, so the
 * best block is found by reading that row and one group, however large the hall. */
#pragma once

#include "rules/places/options.h"

#define GROUP_RUNS 8

typedef struct {
    const char *option_name; /* "" for the seats that have no price class. */
    const char *gaps;
} SeatGapsRow;

/* A set of gaps' lengths. A gap that is longer than LONGEST_GAP counts as LONGEST_GAP. */
typedef struct {
    uint64_t bits[2];
} Gaps;

#define LONGEST_GAP 128

_Static_assert(MAX_SEATED_QUANTITY + 2 <= LONGEST_GAP, "a block and two seats beside it must show");

void gaps_add(Gaps *gaps, int64_t length);
void gaps_merge(Gaps *gaps, Gaps other);

/* Whether a block fits into one of the gaps, if asked with no lone free seat left beside it. */
bool gaps_fit(Gaps gaps, int64_t size, bool leaves_no_lone_seat);

bool gaps_need(Context *context, Event *event);

/* `price_class` is NULL for the seats that have none. */
void gaps_set_group(Context *context, Event *event, const Option *price_class, int64_t group,
                    Gaps gaps);
int64_t gaps_largest_block(Context *context, Event *event, const Option *price_class);

/* The first group from `from` on where the block fits, or NONE. */
int64_t gaps_find_group(Context *context, Event *event, const Option *price_class, int64_t from,
                        int64_t size, bool leaves_no_lone_seat);

/* For a recount: empties the index, before every group is set anew. */
void gaps_clear(Event *event);

/* For a recount: how many price classes have an index that differs from the stored one. */
int64_t gaps_count_changed(Context *context, Event *event);

void gaps_write(Context *context, Event *event);
