#include "reports/browse/people.h"

#include <stdlib.h>

#include "protocol/json.h"
#include "reports/browse/registration_rows.h"

#define NEWEST_EVENTS 2000

/* This goes after a subquery that selects `event_id` and `seq`, and joins its rows as `r` and `e`.
 */
#define JOIN_FOUND                                          \
    " found STRAIGHT_JOIN headcount_live_registrations r"   \
    " ON r.event_id = found.event_id AND r.seq = found.seq" \
    " STRAIGHT_JOIN headcount_events e ON e.id = r.event_id"

/* No index leads from a registration's name or a former user to the event, so each event costs a
 * look-up. Returns a condition on `event_id` that picks the newest events. It is a chain of ORs
 * because MariaDB turns a long IN into a join, which reads each event whole. */
static const char *choose_newest_events(Reading *reading)
{
    sql_add(&reading->sql, "SELECT id FROM headcount_events ORDER BY id DESC LIMIT ?i",
            NEWEST_EVENTS + 1);
    Buffer chain = {0};
    EACH (const char, id, reading_texts(reading))
        if (id_index < NEWEST_EVENTS)
            buffer_format(&chain, " OR event_id = %s", id);
        else
            json_number(reading->out, "only_latest", NEWEST_EVENTS);
    const char *condition = arena_format(&reading->arena, "(FALSE%s)", buffer_text(&chain));
    buffer_free(&chain);
    return condition;
}

static void add_users_by_start(Buffer *sql, const char *start, const char *newest_events)
{
    sql_add(sql,
            "(SELECT user_key, user_spelling FROM headcount_registrations FORCE INDEX (by_user)"
            " WHERE user_key >= ?s AND user_key < CONCAT(?s, '\U0010FFFF')"
            " ORDER BY user_key LIMIT ?i)"
            " UNION (SELECT user_key, NULL FROM headcount_former_users FORCE INDEX (PRIMARY)"
            " WHERE user_key >= ?s AND user_key < CONCAT(?s, '\U0010FFFF') AND ",
            start, start, SEARCHED_ROWS / 10, start, start);
    buffer_format(sql, "%s LIMIT %d)", newest_events, PAGE_ROWS);
}

static void add_registrations_by_name(Reading *reading, const char *name, const char *newest_events)
{
    buffer_format(&reading->sql,
                  "SELECT " EVENT_AND_COLUMNS " FROM (SELECT event_id, seq"
                  " FROM headcount_registrations FORCE INDEX (by_name) WHERE %s AND ",
                  newest_events);
    registration_rows_add_named_after(&reading->sql, name);
    sql_add(&reading->sql, " LIMIT ?i)" JOIN_FOUND, PAGE_ROWS);
    reading_add_rows(reading, "registrations");
}

void browse_people(Reading *reading)
{
    TypedName search = reading_typed_name(reading, reading->question->search);
    const char *newest_events = choose_newest_events(reading);
    sql_add(&reading->sql, "SELECT COALESCE(MIN(user_spelling), user_key) AS name FROM (");
    add_users_by_start(&reading->sql, search.folded, newest_events);
    sql_add(&reading->sql, " UNION ");
    add_users_by_start(&reading->sql, search.exact, newest_events);
    sql_add(&reading->sql, ") found GROUP BY user_key ORDER BY user_key LIMIT ?i", PAGE_ROWS + 1);
    reading_add_rows(reading, "rows");
    add_registrations_by_name(reading, search.exact, newest_events);
}

static void add_passed_on(Reading *reading, TypedName user)
{
    sql_add(&reading->sql,
            "SELECT " EVENT_AND_COLUMNS
            " FROM (SELECT id, name, incoming, case_sensitive FROM headcount_events"
            " ORDER BY id DESC LIMIT ?i) e STRAIGHT_JOIN" PASSED_ON
            " WHERE m.event_id = e.id AND m.user_key = IF(e.case_sensitive, ?s, ?s) LIMIT ?i",
            NEWEST_EVENTS, user.exact, user.folded, PAGE_ROWS);
    reading_add_rows(reading, "passed_on");
}

/* A page of the registrations that are stored under one form of the user's name. The question's
 * `from` is an event's id, a dot and a seq. */
static void add_page_of_user(Reading *reading, const char *key, bool is_case_sensitive)
{
    char *rest;
    int64_t event_id = strtoll(reading->question->from, &rest, 10);
    int64_t seq = *rest ? strtoll(rest + 1, NULL, 10) : 0;
    sql_add(&reading->sql,
            "(SELECT k.event_id, k.seq FROM headcount_registrations k FORCE INDEX (by_user)"
            " STRAIGHT_JOIN headcount_events e ON e.id = k.event_id AND e.case_sensitive = ?i"
            " WHERE k.user_key = ?s AND (k.event_id < ?n OR k.event_id = ?n AND k.seq <= ?n)"
            " ORDER BY k.event_id DESC, k.seq DESC LIMIT ?i)",
            is_case_sensitive, key, event_id ? event_id : INT64_MAX, event_id, seq, PAGE_ROWS + 1);
}

void browse_person(Reading *reading)
{
    TypedName user = reading_typed_name(reading, reading->question->name);
    sql_add(&reading->sql,
            "SELECT CONCAT(r.event_id, '.', r.seq) AS `from`, " EVENT_AND_COLUMNS " FROM (");
    add_page_of_user(reading, user.folded, false);
    sql_add(&reading->sql, " UNION ALL ");
    add_page_of_user(reading, user.exact, true);
    sql_add(&reading->sql, ")" JOIN_FOUND " ORDER BY r.event_id DESC, r.seq DESC LIMIT ?i",
            PAGE_ROWS + 1);
    reading_add_rows(reading, "rows");
    if (!*reading->question->from)
        add_passed_on(reading, user);
}
