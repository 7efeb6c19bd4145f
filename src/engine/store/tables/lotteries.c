/* A lottery's progress, and the order of its draw. */
#include "rules/line/lottery.h"
#include "store/tables/registrations.h"

static const Column LOTTERY_COLUMNS[] = {
    {"stage", offsetof(LotteryRow, stage), ENUM},
    {"done_to", offsetof(LotteryRow, done_to), TEXT},
    {"digest", offsetof(LotteryRow, digest), TEXT},
    {"seed", offsetof(LotteryRow, seed), TEXT},
};

static const Shape LOTTERY_SHAPE = {ARRAY(LOTTERY_COLUMNS)};

static const Query LOTTERY_QUERIES[] = {
    {NEED_LOTTERY, &LOTTERY_SHAPE, "headcount_lotteries t" BY_KEY, PICK_EVENT},
};

const Table LOTTERIES_TABLE = {"headcount_lotteries", &LOTTERY_SHAPE, 0, ARRAY(LOTTERY_QUERIES)};

static const Column RANK_COLUMNS[] = {
    {"sort_key", offsetof(RankRow, sort_key), TEXT},
    {"registration_seq", offsetof(RankRow, registration_seq), NUMBER},
};

static const Column SORT_KEY = {"sort_key", offsetof(RankedEntryRow, sort_key), TEXT, EXPRESSION};
static const Shape RANK_SHAPE = {ARRAY(RANK_COLUMNS)};

static const Query RANK_QUERIES[] = {
    {NEED_RANKED_ENTRIES, &REGISTRATION_SHAPE,
     "headcount_ranks k" BY_KEY " STRAIGHT_JOIN headcount_registrations t" BY_KEY
     " ON t.event_id=k.event_id AND t.seq=k.registration_seq",
     PICK_EACH, .rest = "k.event_id=:event AND sort_key>:text ORDER BY sort_key LIMIT :limit",
     .extra = &SORT_KEY},
};

const Table RANKS_TABLE = {"headcount_ranks", &RANK_SHAPE, 1, ARRAY(RANK_QUERIES)};
