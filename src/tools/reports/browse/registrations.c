#include "reports/browse/registrations.h"

#include "protocol/json.h"
#include "reports/browse/registration_rows.h"

#define MOST_COUNTED_AHEAD 10000

static void add_filters(Reading *reading)
{
    const Question *question = reading->question;
    if (text_equals(question->status, "checked_in"))
        sql_add(&reading->sql, " AND r.state = 'confirmed' AND r.redeemed > 0");
    else if (text_equals(question->status, "not_checked_in"))
        sql_add(&reading->sql,
                " AND r.state = 'confirmed' AND COALESCE(r.redeemed,0) < r.quantity");
    else if (*question->status)
        sql_add(&reading->sql, " AND r.status = ?s", question->status);
    if (*question->option)
        sql_add(&reading->sql, " AND JSON_CONTAINS(r.options, JSON_QUOTE(?s))", question->option);
}

/* Adds a UNION that selects the seq of each registration that an index finds by `search`. */
static void add_look_ups(Buffer *sql, const char *event, int64_t id, TypedName search)
{
    sql_add(sql,
            "(SELECT seq FROM headcount_registrations FORCE INDEX (by_name)"
            " WHERE event_id = ?n AND ",
            id);
    registration_rows_add_named_after(sql, search.exact);
    sql_add(sql, " LIMIT ?i)", PAGE_ROWS);
    sql_add(sql,
            " UNION (SELECT seq FROM headcount_registrations FORCE INDEX (by_user)"
            " WHERE event_id = ?n AND user_key IN (?s, ?s) LIMIT ?i)",
            id, search.exact, search.folded, PAGE_ROWS);
    sql_add(sql,
            " UNION (SELECT r.seq FROM" PASSED_ON
            " WHERE m.event_id = ?n AND m.user_key IN (?s, ?s) LIMIT ?i)",
            id, search.exact, search.folded, PAGE_ROWS);
    sql_add(
        sql,
        " UNION (SELECT k.seq FROM headcount_order_lines l"
        " STRAIGHT_JOIN headcount_registrations k FORCE INDEX (by_name)"
        " ON k.event_id = ?n AND k.name = l.registration WHERE l.`order` = ?s AND l.event = ?s)",
        id, search.exact, event);
    sql_add(sql,
            " UNION (SELECT registration_seq FROM headcount_codes"
            " WHERE event_id = ?n AND code_key IN (?s, ?s))",
            id, search.exact, search.folded);
    sql_add(sql,
            " UNION (SELECT t.registration_seq FROM headcount_seats s JOIN headcount_taken_seats t"
            " ON t.event_id = s.event_id AND t.number = s.number"
            " WHERE s.event_id = ?n AND s.name IN (?s, UPPER(?s), ?s))",
            id, search.exact, search.exact, search.folded);
}

static void add_exact_matches(Reading *reading, TypedName search)
{
    sql_add(&reading->sql, "SELECT " COLUMNS " FROM (");
    add_look_ups(&reading->sql, reading->question->event, reading->event_id, search);
    sql_add(&reading->sql,
            ") found STRAIGHT_JOIN headcount_live_registrations r"
            " ON r.event_id = ?n AND r.seq = found.seq WHERE TRUE",
            reading->event_id);
    add_filters(reading);
    sql_add(&reading->sql, " ORDER BY r.seq DESC");
    reading_add_rows(reading, "exact");
}

/* The seq of the newest registration at or before `seq`, or 0. */
static int64_t find_newest(Reading *reading, int64_t seq)
{
    sql_add(&reading->sql,
            "SELECT seq FROM headcount_registrations FORCE INDEX (PRIMARY)"
            " WHERE event_id = ?n AND seq <= ?n ORDER BY seq DESC LIMIT 1",
            reading->event_id, seq);
    return reading_number(reading);
}

void browse_registrations(Reading *reading)
{
    TypedName search = reading_typed_name(reading, reading->question->search);
    if (*search.exact && !*reading->question->from)
        add_exact_matches(reading, search);
    int64_t newest = find_newest(reading, reading_from(reading, INT64_MAX));
    int64_t unsearched = find_newest(reading, newest - SEARCHED_ROWS);
    if (unsearched)
        json_number(reading->out, "unsearched", unsearched);
    sql_add(&reading->sql,
            "SELECT r.seq AS `from`, " COLUMNS REGISTRATIONS
            " WHERE r.event_id = ?n AND r.seq <= ?n AND r.seq > ?n",
            reading->event_id, newest, unsearched);
    add_filters(reading);
    if (*search.exact)
        sql_add(&reading->sql,
                " AND (LOCATE(?s, LOWER(r.user_key))"
                " OR LOCATE(LOWER(?s), LOWER(CONCAT_WS('\n', r.name, r.data))))",
                search.folded, search.exact);
    sql_add(&reading->sql, " ORDER BY r.seq DESC LIMIT ?i", PAGE_ROWS + 1);
    reading_add_rows(reading, "rows");
}

/* Adds the seats or codes of a confirmed or held registration, which stores their numbers in
 * `column`. `select` reads them, and ends with the column that is compared with those numbers. */
static void add_items(Reading *reading, int64_t seq, const char *column, const char *select)
{
    buffer_format(&reading->sql, "SELECT r.%s", column);
    sql_add(&reading->sql,
            REGISTRATIONS " WHERE r.event_id = ?n AND r.seq = ?n"
                          " AND r.status IN ('confirmed', 'held')",
            reading->event_id, seq);
    const char *numbers = reading_text(reading);
    sql_add(&reading->sql, select, reading->event_id);
    buffer_format(&reading->sql, " IN (%s) ORDER BY number", *numbers ? numbers : "NULL");
    reading_add_rows(reading, column);
}

/* Counts the line up to the turn `seq`, and gives up after MOST_COUNTED_AHEAD. */
static void add_count_ahead(Reading *reading, int64_t seq)
{
    sql_add(&reading->sql,
            "SELECT COUNT(*) FROM (SELECT 1 FROM headcount_waiters FORCE INDEX (PRIMARY)"
            " WHERE event_id = ?n AND seq < ?n LIMIT ?i) ahead",
            reading->event_id, seq, MOST_COUNTED_AHEAD);
    int64_t count = reading_number(reading);
    if (count < MOST_COUNTED_AHEAD)
        json_number(reading->out, "ahead", count);
}

void browse_registration(Reading *reading)
{
    int64_t id = reading->event_id;
    sql_add(&reading->sql,
            "SELECT seq FROM headcount_registrations WHERE event_id = ?n AND name = ?s", id,
            reading->question->name);
    int64_t seq = reading_number(reading);
    sql_add(&reading->sql,
            "SELECT " EVENT_AND_COLUMNS
            ", r.order_name AS `order`, r.data, r.priority, r.was_sold, r.was_erased, "
            "r.hold_ends_ms AS expires_at" REGISTRATIONS
            " JOIN headcount_events e ON e.id = r.event_id WHERE r.event_id = ?n AND r.seq = ?n",
            id, seq);
    if (!reading_add_rows(reading, "rows"))
        reading_note_missing(reading, "registration", reading->question->name);
    add_items(reading, seq, "seats",
              "SELECT number, seat AS name FROM headcount_taken_seat_names"
              " WHERE event_id = ?n AND number");
    add_items(reading, seq, "codes",
              "SELECT ordinal AS number, spelling AS name, state = 'redeemed' AS is_used"
              " FROM headcount_codes WHERE event_id = ?n AND ordinal");
    sql_add(&reading->sql,
            "SELECT COALESCE(r.turn, r.seq)" REGISTRATIONS " WHERE r.event_id = ?n AND r.seq = ?n"
            " AND (r.state = 'waiting' OR r.wants IS NOT NULL)",
            id, seq);
    int64_t turn = reading_number(reading);
    if (turn)
        add_count_ahead(reading, turn);
}

void browse_line(Reading *reading)
{
    int64_t from = reading_from(reading, 0);
    add_count_ahead(reading, from);
    sql_add(&reading->sql,
            "SELECT w.seq AS `from`, " COLUMNS " FROM headcount_waiters w FORCE INDEX (PRIMARY)"
            " STRAIGHT_JOIN headcount_live_registrations r"
            " ON r.event_id = w.event_id AND r.seq = COALESCE(w.registration_seq, w.seq)"
            " WHERE w.event_id = ?n AND w.seq >= ?n ORDER BY w.seq LIMIT ?i",
            reading->event_id, from, PAGE_ROWS + 1);
    reading_add_rows(reading, "rows");
}
