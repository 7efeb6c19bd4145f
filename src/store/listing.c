#include "store/listing.h"

#include <stdlib.h>

#include "base/memory.h"
#include "base/text.h"
#include "store/schema.h"
#include "store/sql/text.h"

/* The views cannot serve here, because they do not show the order of their rows. */
const Listing ROSTER_LISTING = {
    (const Column[]){
        {"event", COLUMN_TEXT, "e.name"},
        {"registration", COLUMN_TEXT, "r.name"},
        {"user", COLUMN_TEXT, "COALESCE(r.user_spelling, r.user_key)"},
        {"quantity", COLUMN_JSON, "r.quantity"},
        {"options", COLUMN_JSON, "COALESCE(r.options, '[]')"},
        {"status", COLUMN_TEXT,
         "IF(r.state = 'held' AND r.expires_ms <= " SQL_NOW_MS ", 'expired', r.state)"},
        {"created_at", COLUMN_TIME, "r.created_ms"},
        {"expires_at", COLUMN_TIME, "IF(r.state IN ('held', 'expired'), r.expires_ms, NULL)"},
        {"data", COLUMN_JSON, "r.data"},
        {0},
    },
    " FROM headcount_events e"
    " JOIN headcount_registrations r FORCE INDEX (PRIMARY) ON r.event_id = e.id"
    " WHERE e.name = ?s ORDER BY r.seq",
};

const Listing CODE_LISTING = {
    (const Column[]){
        {"event", COLUMN_TEXT, "e.name"},
        {"code", COLUMN_TEXT, "c.spelling"},
        {"status", COLUMN_TEXT,
         "IF(c.state IN ('free', 'issued') AND e.codes_expire_ms <= " SQL_NOW_MS
         ", 'expired', c.state)"},
        {"registration", COLUMN_TEXT, "r.name"},
        {"redeemed_at", COLUMN_TIME, "NULLIF(c.redeemed_ms, 0)"},
        {0},
    },
    " FROM headcount_events e JOIN headcount_codes c FORCE INDEX (PRIMARY) ON c.event_id = e.id"
    " LEFT JOIN headcount_registrations r"
    " ON r.event_id = c.event_id AND r.seq = c.registration_seq"
    " WHERE e.name = ?s ORDER BY c.ordinal",
};

bool listing_open(Session *session, const DatabaseConfig *config, Problem *problem)
{
    Problem cause;
    if (session_open(session, config, SESSION_READER, ANY_HOST, &cause)) {
        if (schema_check(session->mysql, &cause) == SCHEMA_CURRENT)
            return true;
        mysql_close(session->mysql);
    }
    session->mysql = NULL;
    return problem_set(problem, "database: %s", cause.text);
}

static bool no_such_event(const char *event, Problem *problem)
{
    return problem_set(problem, "there is no event \"%s\"", event);
}

/* Takes `sql`. */
static bool stream_rows(MYSQL *mysql, Buffer sql, RowVisitor visit, void *context, Problem *problem)
{
    bool ok = query_rows(mysql, buffer_text(&sql), visit, context, problem);
    buffer_free(&sql);
    if (!ok && mysql_errno(mysql)) {
        Problem cause = *problem;
        problem_set(problem, "database: %s", cause.text);
    }
    return ok;
}

static int64_t number_or(const char *value, int64_t fallback)
{
    return value ? strtoll(value, NULL, 10) : fallback;
}

/* From a name, a capacity, and the places confirmed and held. */
static Fill *add_fill(List *list, Arena *arena, char *const *values)
{
    Fill *fill = ARENA_NEW(arena, Fill);
    *fill = (Fill){arena_copy_text(arena, values[0]),
                   number_or(values[1], NONE),
                   {number_or(values[2], 0), number_or(values[3], 0)}};
    list_append(list, arena, fill);
    return fill;
}

/* An event comes once with each of its options. */
static bool on_fill_row(char *const *values, void *context, Problem *problem)
{
    (void)problem;
    EventFills *fills = context;
    char *const *option = values + 5;
    Fill *event = fills->events.count ? fills->events.items[fills->events.count - 1] : NULL;
    if (!event || strcmp(event->name, values[0]) != 0) {
        event = add_fill(&fills->events, &fills->arena, values);
        event->waiting = number_or(values[4], 0);
    }
    if (option[0])
        add_fill(&event->options, &fills->arena, option);
    return true;
}

bool listing_fill(MYSQL *mysql, const char *event, int64_t limit, EventFills *fills,
                  Problem *problem)
{
    if (event && !text_is_utf8(span_of(event)))
        return no_such_event(event, problem);
    Buffer sql = {0};
    /* An option's tally still counts holds that are over but not yet swept. The view does not. */
    sql_add(&sql, "SELECT a.event, a.capacity, a.confirmed, a.held, a.waiting,"
                  " o.name, o.capacity, o.confirmed, LEAST(o.held, a.held)"
                  " FROM (SELECT * FROM headcount_availability");
    if (event)
        sql_add(&sql, " WHERE event = ?s", event);
    sql_add(&sql,
            " ORDER BY event LIMIT ?n) a JOIN headcount_events e ON e.name = a.event"
            " LEFT JOIN headcount_options o ON o.event_id = e.id ORDER BY a.event, o.name",
            limit);
    if (!stream_rows(mysql, sql, on_fill_row, fills, problem))
        return false;
    if (event)
        return fills->events.count || no_such_event(event, problem);

    int64_t count = fills->events.count;
    if (count == limit &&
        !query_number(mysql, "SELECT COUNT(*) FROM headcount_events", &count, problem))
        return false;
    fills->events_left_out = MAX_OF(count - fills->events.count, 0);
    return true;
}

bool listing_is_pool(MYSQL *mysql, const char *event, bool *is_pool, Problem *problem)
{
    if (!text_is_utf8(span_of(event)))
        return no_such_event(event, problem);
    Buffer sql = {0};
    sql_add(&sql, "SELECT COALESCE(MAX(codes), -1) FROM headcount_events WHERE name = ?s", event);
    int64_t codes = 0;
    bool ok = query_number(mysql, buffer_text(&sql), &codes, problem) &&
              (codes >= 0 || no_such_event(event, problem));
    buffer_free(&sql);
    *is_pool = codes > 0;
    return ok;
}

bool listing_stream(MYSQL *mysql, const Listing *listing, const char *event, RowVisitor visit,
                    void *context, Problem *problem)
{
    Buffer sql = {0};
    for (const Column *column = listing->columns; column->name; column++)
        buffer_format(&sql, "%s %s", sql.length ? "," : "SELECT", column->sql);
    sql_add(&sql, listing->source, event);
    return stream_rows(mysql, sql, visit, context, problem);
}
