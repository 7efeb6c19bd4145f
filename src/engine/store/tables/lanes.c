/* The line: its lanes, and who waits in them. */
#include "rules/line/lanes.h"

#include "store/tables/registrations.h"

static const Column LANE_COLUMNS[] = {
    {"lane", offsetof(LaneRow, number), NUMBER},
    {"options", offsetof(LaneRow, options), TEXT},
    {"quantity", offsetof(LaneRow, quantity), NUMBER},
    {"head_seq", offsetof(LaneRow, head_turn), NUMBER},
    {"has_options", offsetof(LaneRow, has_options), TEXT},
    {"sits_apart", offsetof(LaneRow, sits_apart), NUMBER, DEFAULT(false)},
};

static const Shape LANE_SHAPE = {ARRAY(LANE_COLUMNS)};

static const Query LANE_QUERIES[] = {
    {NEED_LANES, &LANE_SHAPE, "headcount_lanes t" BY_KEY, PICK_EVENT},
};

const Table LANES_TABLE = {"headcount_lanes", &LANE_SHAPE, 1, ARRAY(LANE_QUERIES)};

static const Column WAITER_COLUMNS[] = {
    {"seq", offsetof(WaiterRow, turn), NUMBER},
    {"lane", offsetof(WaiterRow, lane), NUMBER},
    {"registration_seq", offsetof(WaiterRow, registration_seq), NUMBER_ZERO_IF_NULL},
};

static const Shape WAITER_SHAPE = {ARRAY(WAITER_COLUMNS)};
static const Shape TURN_SHAPE = {WAITER_COLUMNS, 1};

#define ITS_REGISTRATION                                            \
    " headcount_registrations t" BY_KEY " ON t.event_id=w.event_id" \
    " AND t.seq=COALESCE(w.registration_seq,w.seq)"                 \
    " AND (t.state='waiting' OR t.wants IS NOT NULL)"

static const Query WAITER_QUERIES[] = {
    {NEED_TURNS, &TURN_SHAPE, "headcount_waiters t" BY_KEY, PICK_EACH,
     .rest = "event_id=:event AND seq BETWEEN :from AND :to ORDER BY seq LIMIT :limit"},
    {NEED_LANE_WAITERS, &REGISTRATION_SHAPE,
     "headcount_waiters w" INDEX("by_lane") " STRAIGHT_JOIN" ITS_REGISTRATION, PICK_EACH,
     .rest = "w.event_id=:event AND lane=:number AND w.seq>=:from ORDER BY w.seq LIMIT :limit"},
    {NEED_WAITER_COUNT, &ROW_COUNT_SHAPE, "headcount_waiters t" BY_KEY, PICK_EVENT,
     .rest = "GROUP BY event_id"},
};

const Table WAITERS_TABLE = {
    "headcount_waiters",
    &WAITER_SHAPE,
    1,
    ARRAY(WAITER_QUERIES),
    .mending = "DELETE w FROM headcount_waiters w LEFT JOIN" ITS_REGISTRATION
               " WHERE w.event_id=?n AND t.seq IS NULL",
};
