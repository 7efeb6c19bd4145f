/* What users have: their stored totals, and the registrations that those stand for. */
#include "rules/places/user_oldest.h"
#include "rules/places/user_state.h"
#include "rules/places/user_totals.h"

#include "store/tables/registrations.h"

static const Column TOTAL_COLUMNS[] = {
    {"user_key", offsetof(UserTotalRow, user_key), TEXT},
    {"places", offsetof(UserTotalRow, places), NUMBER},
    {"live", offsetof(UserTotalRow, live), NUMBER},
    {"entered", offsetof(UserTotalRow, entered), NUMBER},
    {"option_places", offsetof(UserTotalRow, option_places), TEXT},
    {"oldest", offsetof(UserTotalRow, oldest), TEXT},
    {"listed_to", offsetof(UserTotalRow, listed_to), NUMBER},
};

#define AT(member) offsetof(UserCountRow, member)

static const Column COUNT_COLUMNS[] = {
    {"user_key", AT(user_key), TEXT}, {"state", AT(state), ENUM},
    {"options", AT(options), TEXT},   {"wants", AT(wants), TEXT},
    {"quantity", AT(places), NUMBER}, {"1", AT(count), NUMBER, EXPRESSION},
};

static const Column SUM_COLUMNS[] = {
    {"user_key", AT(user_key), TEXT},
    {"state", AT(state), ENUM},
    {"options", AT(options), TEXT},
    {"wants", AT(wants), TEXT},
    {"SUM(quantity)", AT(places), NUMBER, EXPRESSION},
    {"COUNT(*)", AT(count), NUMBER, EXPRESSION},
};

static const Column LISTED_COLUMNS[] = {
    {"user_key", offsetof(ListedRow, user_key), TEXT},
    {"seq", offsetof(ListedRow, seq), NUMBER},
    {"name", offsetof(ListedRow, name), TEXT},
};

static const Shape TOTAL_SHAPE = {ARRAY(TOTAL_COLUMNS)};
static const Shape COUNT_SHAPE = {ARRAY(COUNT_COLUMNS)};
static const Shape SUM_SHAPE = {ARRAY(SUM_COLUMNS)};
static const Shape LISTED_SHAPE = {ARRAY(LISTED_COLUMNS)};

#define TOTALS "headcount_user_totals t" BY_KEY
#define REGISTRATIONS "headcount_registrations t" INDEX("by_user")

static const Query QUERIES[] = {
    {NEED_USER_TOTAL, &TOTAL_SHAPE, TOTALS, PICK_TEXT, "user_key"},
    {NEED_USER_COUNTS, &COUNT_SHAPE, REGISTRATIONS, PICK_TEXT, "user_key"},
    {NEED_USER_SUMS, &SUM_SHAPE, REGISTRATIONS, PICK_TEXT, "user_key",
     "GROUP BY user_key,event_id,state,options,wants ORDER BY NULL"},
    {NEED_USER_LIVE, &LISTED_SHAPE, REGISTRATIONS, PICK_TEXT, "user_key", "AND" IS_LIVE},
    {NEED_USER_LIVE_PAGE, &LISTED_SHAPE, REGISTRATIONS, PICK_EACH,
     .rest = "user_key=:text AND event_id=:event AND seq>=:from AND" IS_LIVE
             " ORDER BY seq LIMIT :limit"},
    {NEED_ALL_TOTALS, &TOTAL_SHAPE, TOTALS, PICK_EVENT},
};

const Table USER_TOTALS_TABLE = {"headcount_user_totals", &TOTAL_SHAPE, 1, ARRAY(QUERIES)};
