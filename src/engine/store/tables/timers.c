/* The timers of holds and of codes, which have a table each and one shape. */
#include "rules/places/timers.h"

#include "store/tables/table.h"

static const Column COLUMNS[] = {
    {"due_ms", offsetof(TimerRow, due_ms), NUMBER},
    {"first_seq", offsetof(TimerRow, first), NUMBER},
    {"last_seq", offsetof(TimerRow, last), NUMBER},
};

static const Shape SHAPE = {ARRAY(COLUMNS)};

/* The lower bound also skips rows that are deleted but not yet purged. */
#define PAGE \
    "event_id=:event AND due_ms BETWEEN :from AND :to ORDER BY due_ms,first_seq LIMIT :limit"

static const Query HOLD_QUERIES[] = {
    {NEED_TIMERS, &SHAPE, "headcount_timers t" BY_KEY, PICK_EACH, .rest = PAGE},
};

static const Query CODE_QUERIES[] = {
    {NEED_CODE_TIMERS, &SHAPE, "headcount_code_timers t" BY_KEY, PICK_EACH, .rest = PAGE},
};

const Table TIMERS_TABLE = {"headcount_timers", &SHAPE, 2, ARRAY(HOLD_QUERIES)};
const Table CODE_TIMERS_TABLE = {"headcount_code_timers", &SHAPE, 2, ARRAY(CODE_QUERIES)};
