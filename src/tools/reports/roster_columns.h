/* The ListingColumns of a registration, for the listings that share them. The event is `e`, and `r`
 * is a row of headcount_live_registrations. */
#pragma once

/* A JSON array of the names of a registration's items, whose numbers are in its column `list`. They
 * are looked up in `table`, by its column `key`. The condition names `list` again to tell every
 * server's cache of subqueries that the result depends on that column. */
#define SQL_ITEM_NAMES(list, table, key, name)                                     \
    "IF(" list " IS NULL OR r.status NOT IN ('confirmed', 'held'), '[]',"          \
    " (SELECT CONCAT('[', GROUP_CONCAT(JSON_QUOTE(t." name ") ORDER BY i.n), ']')" \
    " FROM JSON_TABLE(CONCAT('[', " list ", ']'), '$[*]'"                          \
    " COLUMNS (n FOR ORDINALITY, number BIGINT PATH '$')) i STRAIGHT_JOIN " table  \
    " WHERE t.event_id = r.event_id AND t." key " = i.number AND " list " IS NOT NULL))"

#define SQL_SEAT_NAMES SQL_ITEM_NAMES("r.seats", "headcount_taken_seat_names t", "number", "seat")
#define SQL_CODE_NAMES \
    SQL_ITEM_NAMES("r.codes", "headcount_codes t FORCE INDEX (PRIMARY)", "ordinal", "spelling")

#define SQL_IS_IN_LINE "(r.state = 'waiting' OR r.wants IS NOT NULL)"

/* Gives `l.position` to each registration in line, in the events whose `id` the query `events`
 * selects. The limit keeps MariaDB from numbering the line again for each registration. The join is
 * on one combined column: given two columns, MariaDB may index only the event's. */
#define SQL_JOIN_POSITION(events)                                                 \
    " LEFT JOIN (SELECT CONCAT(w.event_id, '.', w.seq) AS turn,"                  \
    " ROW_NUMBER() OVER (PARTITION BY w.event_id ORDER BY w.seq) AS position"     \
    " FROM (" events ") n STRAIGHT_JOIN headcount_waiters w ON w.event_id = n.id" \
    " LIMIT 1000000000000) l ON l.turn = CONCAT(r.event_id, '.', COALESCE(r.turn, r.seq))"

/* clang-format off */
#define ROSTER_COLUMNS                                                                          \
    {"event", COLUMN_TEXT, "e.name"},                                                           \
    {"registration", COLUMN_TEXT, "r.name"},                                                    \
    {"user", COLUMN_TEXT, "r.user"},                                                            \
    {"quantity", COLUMN_JSON, "r.quantity"},                                                    \
    {"options", COLUMN_JSON, "COALESCE(r.options, '[]')"},                                      \
    {"status", COLUMN_TEXT, "r.status"},                                                        \
    {"created_at", COLUMN_TIME, "r.created_ms"},                                                \
    {"expires_at", COLUMN_TIME, "r.hold_ends_ms"},                                              \
    {"data", COLUMN_JSON, "r.data"}

/* They need SQL_JOIN_POSITION. */
#define DETAIL_COLUMNS                                                                          \
    {"seats", COLUMN_JSON, SQL_SEAT_NAMES},                                                     \
    {"codes", COLUMN_JSON, SQL_CODE_NAMES},                                                     \
    {"redeemed", COLUMN_JSON, "COALESCE(r.redeemed, 0)"},                                       \
    {"redeemed_at", COLUMN_TIME, "IF(r.redeemed > 0, r.redeemed_ms, NULL)"},                    \
    {"position", COLUMN_JSON, "IF(" SQL_IS_IN_LINE ", l.position, NULL)"}
/* clang-format on */
