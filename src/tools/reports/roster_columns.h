/* The ListingColumns of a registration, for the listings that share them. The event is `e` and the
 * registration `r`. */
#pragma once

#include "reports/statuses.h"

/* A JSON array of the names of a registration's items, whose numbers are in its column `list`. The
 * number is i.number. Naming that column again in the condition tells every server's cache of
 * subqueries that the result depends on it. */
#define SQL_ITEM_NAMES(list, table, condition, name)                                         \
    "IF(" list " IS NULL OR " SQL_REGISTRATION_STATUS " NOT IN ('confirmed', 'held'), '[]'," \
    " (SELECT CONCAT('[', GROUP_CONCAT(JSON_QUOTE(" name ") ORDER BY i.n), ']')"             \
    " FROM JSON_TABLE(CONCAT('[', " list ", ']'), '$[*]'"                                    \
    " COLUMNS (n FOR ORDINALITY, number BIGINT PATH '$')) i STRAIGHT_JOIN " table            \
    " t FORCE INDEX (PRIMARY) WHERE t.event_id = r.event_id AND " list                       \
    " IS NOT NULL AND " condition "))"

#define SQL_SEAT_NAMES                                                       \
    SQL_ITEM_NAMES("r.seats", "headcount_runs", "t.run = i.number DIV 1000", \
                   "CONCAT(t.row_name, '-', SUBSTRING_INDEX("                \
                   "SUBSTRING_INDEX(t.labels, '\t', i.number MOD 1000 + 1), '\t', -1))")

#define SQL_CODE_NAMES \
    SQL_ITEM_NAMES("r.codes", "headcount_codes", "t.ordinal = i.number", "t.spelling")

#define SQL_IS_IN_LINE "(r.state = 'waiting' OR r.wants IS NOT NULL)"

/* Numbers the lines of the events whose `id` the query gives. The limit keeps MariaDB from doing
 * that again for each registration. The join is on one column, because of two it may index only
 * the event's. */
#define SQL_JOIN_POSITION(events)                                                 \
    " LEFT JOIN (SELECT CONCAT(w.event_id, '.', w.seq) AS turn,"                  \
    " ROW_NUMBER() OVER (PARTITION BY w.event_id ORDER BY w.seq) AS position"     \
    " FROM (" events ") n STRAIGHT_JOIN headcount_waiters w ON w.event_id = n.id" \
    " LIMIT 1000000000000) l ON l.turn = CONCAT(r.event_id, '.', COALESCE(r.turn, r.seq))"

/* clang-format off */
#define ROSTER_COLUMNS                                                                          \
    {"event", COLUMN_TEXT, "e.name"},                                                           \
    {"registration", COLUMN_TEXT, "r.name"},                                                    \
    {"user", COLUMN_TEXT, "COALESCE(r.user_spelling, r.user_key)"},                             \
    {"quantity", COLUMN_JSON, "r.quantity"},                                                    \
    {"options", COLUMN_JSON, "COALESCE(r.options, '[]')"},                                      \
    {"status", COLUMN_TEXT, SQL_REGISTRATION_STATUS},                                           \
    {"created_at", COLUMN_TIME, "r.created_ms"},                                                \
    {"expires_at", COLUMN_TIME, "IF(r.state IN ('held', 'expired'), r.expires_ms, NULL)"},      \
    {"data", COLUMN_JSON, "r.data"}

/* They need SQL_JOIN_POSITION. */
#define DETAIL_COLUMNS                                                                          \
    {"seats", COLUMN_JSON, SQL_SEAT_NAMES},                                                     \
    {"codes", COLUMN_JSON, SQL_CODE_NAMES},                                                     \
    {"redeemed", COLUMN_JSON, "COALESCE(r.redeemed, 0)"},                                       \
    {"redeemed_at", COLUMN_TIME, "IF(r.redeemed > 0, r.redeemed_ms, NULL)"},                    \
    {"position", COLUMN_JSON, "IF(" SQL_IS_IN_LINE ", l.position, NULL)"}
/* clang-format on */
