/* Who stands where in line: waiters, and confirmed registrations with a wish. Those who ask for the
 * same form a lane. If its head does not fit, none of them does, so serving the line reads only the
 * heads, however long it is. The event's arena owns the lanes. */
#pragma once

#include "rules/places/options.h"
#include "rules/places/registrations.h"

typedef struct {
    int64_t number; /* 0 until somebody has stood in it. */
    const char *options;
    int64_t quantity;
    int64_t head_turn;       /* NONE while it is empty. */
    const char *has_options; /* NULL unless it is for wishes. */
    int64_t sits_apart;
} LaneRow;

typedef struct {
    int64_t turn;
    int64_t lane;
    int64_t registration_seq; /* 0 where it equals `turn`. */
} WaiterRow;

typedef struct {
    LaneRow row;
    const LaneRow *stored;
    OptionSet *options;
    OptionSet *has_options; /* NULL unless it is for wishes. */
    OptionSet *gained;      /* The options in which it needs room. */
    bool head_has_left;     /* If set, `head_turn` is only a lower bound. */
    int64_t counted_head_turn;

    List waiters;  /* Registration: the first of its stored waiters, in turn. */
    uint32_t gone; /* How many at the start of `waiters` have left. */
    const Need *page;
    int64_t loaded_to; /* The turn of the last of `waiters`. */
    List joined;       /* Registration: those who came in this transaction, in any order. */
} Lane;

bool lanes_need(Context *context, Event *event);

/* Lane, also those that are empty. */
List lanes_all(const Event *event);

/* The lane in which a registration with this row stands. */
Lane *lanes_find(Context *context, Event *event, const RegistrationRow *row);

/* Call lanes_join() after a registration's row has come into line, and lanes_leave() before it
 * leaves. */
void lanes_join(Context *context, Event *event, Registration *registration);
void lanes_leave(Context *context, Event *event, const Registration *registration);

/* Finds who is first in a lane, or NULL, and moves `head_turn` there. The journal must be empty. A
 * page that it asks for has at most `most` waiters. */
bool lane_need_head(Context *context, Event *event, Lane *lane, int64_t most, Registration **head);

/* Asks for more of the lane's waiters, unless its first two are loaded. Returns whether it asked.
 */
bool lane_prefetch(Context *context, Event *event, Lane *lane, int64_t most);

/* If a registration that is about to leave is first in its lane, asks for the waiter behind it. */
void lanes_prefetch_after(Context *context, Event *event, const Registration *registration);

/* Makes every lane's `head_turn` exact. The journal must be empty. */
bool lanes_need_heads(Context *context, Event *event);

/* Positions count across lanes, from 1. Past MAX_POSITION it gives 0. */
bool lanes_need_position(Context *context, Event *event, const Registration *registration,
                         int64_t *position);

/* Whether anybody in line has or wants the option. */
bool lanes_use_option(const Event *event, const Option *option);

void lanes_write(Context *context, Event *event);
