#include "reports/browse/events.h"

#include "base/clock.h"
#include "base/memory.h"
#include "protocol/json.h"
#include "store/sql/text.h"

#define CHARTED_REGISTRATIONS 10000
#define MOST_BARS 60

#define EVENT_COLUMNS                                                                         \
    "e.name, a.capacity, a.confirmed, a.held, a.waiting, a.available, e.entered, e.waitlist," \
    " e.cancelled, e.codes, e.seats, e.opens_ms AS opens_at, e.closes_ms AS closes_at,"       \
    " e.entries_until_ms AS entries_until, e.codes_expire_ms AS codes_expire_at,"             \
    " l.stage AS lottery_stage, s.sale, c.on_shelf, t.incoming, t.short, " SQL_IS_GOODS       \
    " AS is_goods, " SQL_NOW_MS " AS now"

#define EVENT_TABLES                                                             \
    " FROM headcount_events e JOIN headcount_availability a ON a.event = e.name" \
    " JOIN headcount_counts c ON c.event = e.name"                               \
    " JOIN headcount_event_status t ON t.event = e.name"                         \
    " JOIN headcount_sales s ON s.event_id = e.id AND NOT s.is_option"           \
    " LEFT JOIN headcount_lotteries l ON l.event_id = e.id"

static void add_name(Buffer *names, const char *name)
{
    sql_add(names, ",?s", name);
}

/* Adds the events whose names start with `start`. The index finds them however many events there
 * are. */
static void add_names_by_start(Reading *reading, const char *start, Buffer *names)
{
    sql_add(&reading->sql,
            "SELECT name FROM headcount_events WHERE name >= ?s ORDER BY name LIMIT ?i", start,
            PAGE_ROWS);
    EACH (const char, name, reading_texts(reading))
        if (text_starts_with(name, start))
            add_name(names, name);
}

/* Adds the events whose names contain `part`. Returns the name at which the next page starts, or
 * NULL after the last event. */
static const char *add_names_by_part(Reading *reading, const char *part, Buffer *names)
{
    int most_read = *part ? SEARCHED_ROWS : PAGE_ROWS;
    int read_count = 0, found_count = 0;
    sql_add(&reading->sql,
            "SELECT name FROM headcount_events WHERE name >= ?s ORDER BY name LIMIT ?i",
            reading->question->from, most_read + 1);
    EACH (const char, name, reading_texts(reading)) {
        if (found_count == PAGE_ROWS || read_count++ == most_read)
            return name;
        if (strstr(text_fold(&reading->arena, name), part)) {
            add_name(names, name);
            found_count++;
        }
    }
    return NULL;
}

/* Adds the events that add_name() wrote into `names`, and frees `names`. */
static void add_events(Reading *reading, Buffer *names)
{
    sql_add(&reading->sql, "SELECT " EVENT_COLUMNS EVENT_TABLES " WHERE e.name IN (''");
    buffer_format(&reading->sql, "%s) ORDER BY e.name", buffer_text(names));
    reading_add_rows(reading, "events");
    buffer_free(names);
}

void browse_events(Reading *reading)
{
    TypedName search = reading_typed_name(reading, reading->question->search);
    Buffer names = {0};
    if (*search.exact && !*reading->question->from)
        add_names_by_start(reading, search.exact, &names);
    json_text(reading->out, "next", add_names_by_part(reading, search.folded, &names));
    add_events(reading, &names);
}

/* Only the view knows which holds have run out, but it is slower. So the stored tallies first rule
 * out the events that cannot be short. */
static const char *stock_condition(const char *status)
{
    if (text_equals(status, "short"))
        return "e.confirmed + e.held > e.capacity"
               " AND (SELECT t.short FROM headcount_event_status t WHERE t.event = e.name) > 0";
    return text_equals(status, "incoming") ? "e.incoming > 0" : SQL_IS_GOODS;
}

void browse_stock(Reading *reading)
{
    const char *from = reading->question->from;
    sql_add(&reading->sql,
            "SELECT name FROM headcount_events WHERE name >= ?s ORDER BY name LIMIT 1 OFFSET ?i",
            from, SEARCHED_ROWS);
    const char *next = reading_text(reading);
    sql_add(&reading->sql, "SELECT e.name FROM headcount_events e WHERE e.name >= ?s", from);
    if (*next)
        sql_add(&reading->sql, " AND e.name < ?s", next);
    buffer_format(&reading->sql, " AND %s ORDER BY e.name LIMIT %d",
                  stock_condition(reading->question->status), PAGE_ROWS + 1);
    Buffer names = {0};
    EACH (const char, name, reading_texts(reading))
        if (name_index < PAGE_ROWS)
            add_name(&names, name);
        else
            next = name;
    json_text(reading->out, "next", *next ? next : NULL);
    add_events(reading, &names);
}

void browse_event(Reading *reading)
{
    const char *event = reading->question->event;
    sql_add(&reading->sql,
            "SELECT " EVENT_COLUMNS ", e.max_per_user, e.hold_seconds, e.offer_seconds,"
            " e.changes_until_ms AS changes_until, e.promote_until_ms AS promote_until,"
            " IF(e.waitlist_fill, 'fill', 'strict') AS waitlist_order,"
            " IF(e.draw_manual, 'manual', 'auto') AS draw, e.no_lone_seats, e.case_sensitive,"
            " e.recount, e.last_change, l.digest AS entries_digest, l.seed,"
            " t.min_options, c.room, c.redeemed" EVENT_TABLES " WHERE e.name = ?s",
            event);
    if (!reading_add_rows(reading, "events"))
        reading_note_missing(reading, "event", event);
    sql_add(&reading->sql,
            "SELECT o.name, o.capacity, o.confirmed, l.held, l.available, o.reserved,"
            " o.reserved_until_ms AS reserved_until, o.opens_ms AS opens_at,"
            " o.closes_ms AS closes_at, o.max_per_user, o.seat_count FROM headcount_options o"
            " JOIN headcount_option_list l ON l.event = ?s AND l.`option` = o.name"
            " WHERE o.event_id = ?n ORDER BY o.name",
            event, reading->event_id);
    reading_add_rows(reading, "options");
}

/* The shortest round length of a bar with which `span_ms` fits into MOST_BARS bars. */
static int64_t choose_bar_ms(int64_t span_ms)
{
    static const int64_t SECONDS[] = {1, 5, 15, 60, 300, 900, 3600, 6 * 3600};
    for (size_t i = 0; i < COUNT_OF(SECONDS); i++)
        if (span_ms < SECONDS[i] * SECOND_MS * (MOST_BARS - 1))
            return SECONDS[i] * SECOND_MS;
    return (span_ms / DAY_MS / (MOST_BARS - 1) + 1) * DAY_MS;
}

/* A column of the first or last registration after `after_seq`, as `order` is ASC or DESC. */
static int64_t read_edge(Reading *reading, const char *column, int64_t after_seq, const char *order)
{
    buffer_format(&reading->sql, "SELECT %s", column);
    sql_add(&reading->sql,
            " FROM headcount_registrations FORCE INDEX (PRIMARY)"
            " WHERE event_id = ?n AND seq > ?n ORDER BY seq ",
            reading->event_id, after_seq);
    buffer_format(&reading->sql, "%s LIMIT 1", order);
    return reading_number(reading);
}

void browse_sales(Reading *reading)
{
    int64_t after_seq = read_edge(reading, "seq", 0, "DESC") - CHARTED_REGISTRATIONS;
    int64_t bar_ms = choose_bar_ms(read_edge(reading, "created_ms", 0, "DESC") -
                                   read_edge(reading, "created_ms", after_seq, "ASC"));
    json_number(reading->out, "bar_ms", bar_ms);
    if (after_seq > 0 && read_edge(reading, "seq", 0, "ASC") <= after_seq)
        json_number(reading->out, "only_latest", CHARTED_REGISTRATIONS);
    sql_add(&reading->sql,
            "SELECT created_ms DIV ?n AS bar,"
            " SUM(IF(state = 'confirmed', quantity, 0)) AS places"
            " FROM headcount_registrations FORCE INDEX (PRIMARY)"
            " WHERE event_id = ?n AND seq > ?n AND seq <= ?n GROUP BY 1 ORDER BY 1 DESC LIMIT ?i",
            bar_ms, reading->event_id, after_seq, after_seq + CHARTED_REGISTRATIONS, MOST_BARS);
    reading_add_rows(reading, "bars");
}

void browse_supply(Reading *reading)
{
    sql_add(&reading->sql,
            "SELECT seq AS `from`, producer, quantity, created_ms AS created_at"
            " FROM headcount_restocks WHERE event_id = ?n AND seq <= ?n ORDER BY seq DESC LIMIT ?i",
            reading->event_id, reading_from(reading, INT64_MAX), PAGE_ROWS + 1);
    reading_add_rows(reading, "rows");
}

void browse_codes(Reading *reading)
{
    TypedName search = reading_typed_name(reading, reading->question->search);
    sql_add(&reading->sql,
            "SELECT ordinal AS `from`, code, status, registration, redeemed_ms AS redeemed_at"
            " FROM headcount_live_codes WHERE event = ?s",
            reading->question->event);
    /* The door uses the code that a search finds, so it must find no other. */
    if (*reading->question->search)
        sql_add(&reading->sql,
                " AND code_key IN (?s, ?s) AND code_key ="
                " (SELECT IF(case_sensitive, ?s, ?s) FROM headcount_events WHERE id = ?n)",
                search.exact, search.folded, search.exact, search.folded, reading->event_id);
    else
        sql_add(&reading->sql, " AND ordinal >= ?n ORDER BY ordinal LIMIT ?i",
                reading_from(reading, 0), PAGE_ROWS + 1);
    reading_add_rows(reading, "rows");
}
