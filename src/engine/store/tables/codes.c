/* A pool's codes, and the list of those that came back. */
#include "rules/kinds/codes/free_codes.h"

#include "store/tables/table.h"

#define AT(member) offsetof(CodeRow, member)

static const Column COLUMNS[] = {
    {"ordinal", AT(ordinal), NUMBER},
    {"code_key", AT(key), TEXT},
    {"spelling", AT(spelling), TEXT},
    {"state", AT(state), ENUM},
    {"registration_seq", AT(registration_seq), NUMBER},
    {"redeemed_ms", AT(redeemed_ms), NUMBER},
    {"expires_ms", AT(expires_ms), NUMBER, DEFAULT(NONE)},
};

static const Column REGISTRATION_NAME = {"r.name", AT(registration), TEXT, EXPRESSION};

#define ITS_HOLD                                                                 \
    "EXISTS(SELECT 1 FROM headcount_registrations r WHERE r.event_id=t.event_id" \
    " AND r.seq=t.registration_seq AND r.state='held')"

/* A held code whose hold is gone counts as handed out, so that it is found and voided. */
static const Column COUNT_COLUMNS[] = {
    {"SUM(t.state='free')", offsetof(SumsRow, sums[0]), NUMBER, EXPRESSION},
    {"SUM(t.state IN ('issued','redeemed') OR t.state='held' AND NOT " ITS_HOLD ")",
     offsetof(SumsRow, sums[1]), NUMBER, EXPRESSION},
    {"SUM(t.state='held' AND " ITS_HOLD ")", offsetof(SumsRow, sums[2]), NUMBER, EXPRESSION},
    {"SUM(t.state='free' AND t.ordinal<=:number)", offsetof(SumsRow, sums[3]), NUMBER, EXPRESSION},
};

static const Shape SHAPE = {ARRAY(COLUMNS)};
static const Shape COUNT_SHAPE = {ARRAY(COUNT_COLUMNS)};

#define FROM "headcount_codes t"
#define WITH_REGISTRATION                         \
    " LEFT JOIN headcount_registrations r" BY_KEY \
    " ON r.event_id=t.event_id AND r.seq=t.registration_seq"

static const Query QUERIES[] = {
    {NEED_CODE, &SHAPE, FROM INDEX("by_key") WITH_REGISTRATION, PICK_TEXT, "code_key",
     .extra = &REGISTRATION_NAME},
    {NEED_CODES, &SHAPE, FROM BY_KEY WITH_REGISTRATION, PICK_NUMBERS, "ordinal",
     .extra = &REGISTRATION_NAME},
    {NEED_FREE_CODES, &SHAPE, FROM BY_KEY, PICK_EACH,
     .rest = "event_id=:event AND ordinal>=:from AND state='free' ORDER BY ordinal LIMIT :limit"},
    {NEED_CODE_COUNTS, &COUNT_SHAPE, FROM BY_KEY, PICK_EACH,
     .rest = "event_id=:event AND ordinal BETWEEN :from AND :to"},
};

const Table CODES_TABLE = {
    "headcount_codes",
    &SHAPE,
    1,
    ARRAY(QUERIES),
    .mending = "UPDATE " FROM WITH_REGISTRATION " AND r.state=IF(t.state='held','held','confirmed')"
               " SET t.state='void'"
               " WHERE t.event_id=?n AND t.state IN ('issued','redeemed','held') AND r.seq IS NULL",
};

static const Column RETURNED_COLUMNS[] = {{"ordinal", offsetof(ReturnedCodeRow, ordinal), NUMBER}};
static const Shape RETURNED_SHAPE = {ARRAY(RETURNED_COLUMNS)};

static const Query RETURNED_QUERIES[] = {
    {NEED_RETURNED_CODES, &SHAPE,
     "headcount_returned_codes x" BY_KEY " STRAIGHT_JOIN " FROM BY_KEY
     " ON t.event_id=x.event_id AND t.ordinal=x.ordinal AND t.state='free'",
     PICK_EACH, .rest = "x.event_id=:event AND x.ordinal>=:from ORDER BY x.ordinal LIMIT :limit"},
};

const Table RETURNED_CODES_TABLE = {"headcount_returned_codes", &RETURNED_SHAPE, 1,
                                    ARRAY(RETURNED_QUERIES)};
