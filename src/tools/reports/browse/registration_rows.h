/* The SQL that the console's lists of registrations share. The registration is `r`, and its event
 * is `e`. */
#pragma once

#include "reports/browse/reading.h"
#include "store/sql/text.h"

#define COLUMNS                                                                             \
    "r.name, r.user, r.quantity, r.options, r.status, r.created_ms AS created_at, r.wants," \
    " COALESCE(r.redeemed, 0) AS redeemed, r.redeemed_ms AS redeemed_at,"                   \
    " COALESCE(r.transfers, 0) <> 0 AS was_passed_on"

/* For a list of several events' registrations. */
#define EVENT_AND_COLUMNS "e.name AS event, " SQL_IS_GOODS " AS is_goods, " COLUMNS

#define REGISTRATIONS " FROM headcount_live_registrations r"

/* The registrations `r` that a user `m.user_key` once had, and has passed on. */
#define PASSED_ON                                                            \
    " headcount_former_users m STRAIGHT_JOIN headcount_live_registrations r" \
    " ON r.event_id = m.event_id AND r.name = m.registration AND NOT r.user_key <=> m.user_key"

/* Adds a condition on `name`, which must be `start`, alone or followed by a punctuation
 * mark and more. So 42 finds 42.1 and 42:hold, which a cart made, and does not find 420. */
static inline void registration_rows_add_named_after(Buffer *sql, const char *start)
{
    sql_add(sql,
            "(name >= ?s AND name < CONCAT(?s, '0')"
            " OR name >= CONCAT(?s, ':') AND name < CONCAT(?s, 'A'))",
            start, start, start, start);
}
