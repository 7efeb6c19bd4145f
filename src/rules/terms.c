#include "rules/terms.h"

const Term TERMS[TERM_COUNT] = {
    {"capacity", "capacity", TERM_CAPACITY, 0},
    {"max_per_user", "max_per_user", TERM_USER_LIMIT, NONE},
    {"opens_at", "opens_ms", TERM_TIME, NONE},
    {"closes_at", "closes_ms", TERM_TIME, NONE},
    {"codes_expire_at", "codes_expire_ms", TERM_TIME, NONE},
    {"hold_seconds", "hold_seconds", TERM_SECONDS, 600},
    {"offer_seconds", "offer_seconds", TERM_SECONDS, DAY_SECONDS},
    {"waitlist", "waitlist", TERM_BOOLEAN, false},
    {"waitlist_order", "waitlist_fill", TERM_ORDER, 0},
    {"codes", "codes", TERM_BOOLEAN, false},
    {"case_sensitive", "case_sensitive", TERM_BOOLEAN, false},
    {"recount", "recount", TERM_BOOLEAN, false},
};

_Static_assert(sizeof(Terms) == TERM_COUNT * sizeof(int64_t), "every term is in the table");
