#include "reports/browse/seats.h"

#include "protocol/json.h"
#include "store/sql/text.h"

#define MOST_RUNS 10000
#define MOST_HOLDS 30000

/* A run's letters do not tell a hold from a sale. The timers lead to the holds without reading the
 * sales. The odd join is explained at headcount_due_holds, in views.sql. */
static int64_t add_holds(Reading *reading)
{
    sql_add(&reading->sql,
            "SELECT r.seats, r.expires_ms <= " SQL_NOW_MS " AS is_over"
            " FROM headcount_timers t FORCE INDEX (PRIMARY)"
            " STRAIGHT_JOIN headcount_registrations r FORCE INDEX (PRIMARY)"
            " ON r.event_id >= t.event_id + 0 * t.first_seq AND r.seq >= t.first_seq"
            " AND r.event_id <= t.event_id + 0 * t.last_seq AND r.seq <= t.last_seq"
            " WHERE t.event_id = ?n AND r.state = 'held' AND r.expires_ms = t.due_ms"
            " AND r.seats IS NOT NULL LIMIT ?i",
            reading->event_id, MOST_HOLDS);
    return reading_add_rows(reading, "holds");
}

void browse_hall(Reading *reading)
{
    sql_add(&reading->sql,
            "SELECT run, row_name AS `row`, option_name AS `option`, labels, states"
            " FROM headcount_runs WHERE event_id = ?n ORDER BY run LIMIT ?i",
            reading->event_id, MOST_RUNS);
    bool is_partial = reading_add_rows(reading, "runs") == MOST_RUNS;
    is_partial |= add_holds(reading) == MOST_HOLDS;
    json_boolean(reading->out, "is_partial", is_partial);
}

void browse_seat(Reading *reading)
{
    const Question *question = reading->question;
    sql_add(&reading->sql,
            "SELECT s.seat AS name, s.`option`, s.status, s.registration,"
            " COALESCE(r.user_spelling, r.user_key) AS user FROM headcount_seat_list s"
            " LEFT JOIN headcount_registrations r ON r.event_id = ?n AND r.name = s.registration"
            " WHERE s.event = ?s AND s.seat = ?s",
            reading->event_id, question->event, question->name);
    if (!reading_add_rows(reading, "rows"))
        reading_note_missing(reading, "seat", question->name);
}
