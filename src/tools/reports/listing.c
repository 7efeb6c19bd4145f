#include "reports/listing.h"

#include "base/text.h"
#include "reports/command_sql.h"
#include "reports/roster_columns.h"
#include "store/sql/text.h"

#define EVENTS_REGISTRATIONS \
    " FROM headcount_events e STRAIGHT_JOIN headcount_live_registrations r ON r.event_id = e.id"

#define EVENT_ID "SELECT id FROM headcount_events WHERE name = ?s"

const Listing ROSTER_LISTING = {
    (const ListingColumn[]){ROSTER_COLUMNS, {0}},
    EVENTS_REGISTRATIONS " WHERE e.name = ?s ORDER BY r.seq",
};

const Listing FULL_ROSTER_LISTING = {
    (const ListingColumn[]){ROSTER_COLUMNS, DETAIL_COLUMNS, {0}},
    EVENTS_REGISTRATIONS SQL_JOIN_POSITION(EVENT_ID) " WHERE e.name = ?s ORDER BY r.seq",
};

const Listing CODE_LISTING = {
    (const ListingColumn[]){
        {"event", COLUMN_TEXT, "event"},
        {"code", COLUMN_TEXT, "code"},
        {"status", COLUMN_TEXT, "status"},
        {"registration", COLUMN_TEXT, "registration"},
        {"redeemed_at", COLUMN_TIME, "redeemed_ms"},
        {0},
    },
    " FROM headcount_live_codes WHERE event = ?s ORDER BY ordinal",
};

const Listing SEAT_LISTING = {
    (const ListingColumn[]){
        {"event", COLUMN_TEXT, "event"},
        {"seat", COLUMN_TEXT, "seat"},
        {"row", COLUMN_TEXT, "`row`"},
        {"option", COLUMN_TEXT, "`option`"},
        {"status", COLUMN_TEXT, "status"},
        {"registration", COLUMN_TEXT, "registration"},
        {"run", COLUMN_JSON, "run"},
        {"position", COLUMN_JSON, "position"},
        {0},
    },
    " FROM headcount_seat_list WHERE event = ?s ORDER BY run, position",
};

static const ListingColumn ORDER_COLUMNS[] = {
    {"order", COLUMN_TEXT, "`order`"},     {"line", COLUMN_TEXT, "line"},
    {"event", COLUMN_TEXT, "event"},       {"registration", COLUMN_TEXT, "registration"},
    {"status", COLUMN_TEXT, "status"},     {"quantity", COLUMN_JSON, "quantity"},
    {"redeemed", COLUMN_JSON, "redeemed"}, {0},
};

const Listing ORDER_LISTING = {ORDER_COLUMNS,
                               " FROM headcount_order_lines ORDER BY `order`, line, event"};

const Listing EVENT_ORDER_LISTING = {
    ORDER_COLUMNS, " FROM headcount_order_lines WHERE event = ?s ORDER BY `order`, line"};

/* clang-format off */
#define ENTRY_COLUMNS(rank_kind)                                \
    {"registration", COLUMN_EXACT_TEXT, "r.name"},              \
    {"priority", COLUMN_JSON, "r.priority"},                    \
    {"rank", rank_kind, "NULL"}

#define OUTCOME_COLUMNS                                         \
    {"quantity", COLUMN_JSON, "r.quantity"},                    \
    {"options", COLUMN_JSON, "COALESCE(r.options, '[]')"},      \
    {"status", COLUMN_TEXT, "r.status"}
/* clang-format on */

#define ENTRIES EVENTS_REGISTRATIONS " WHERE e.name = ?s AND r.priority IS NOT NULL ORDER BY r.seq"

#define RANKED_ENTRIES                                                              \
    " FROM headcount_events e STRAIGHT_JOIN headcount_ranks k ON k.event_id = e.id" \
    " STRAIGHT_JOIN headcount_live_registrations r"                                 \
    " ON r.event_id = k.event_id AND r.seq = k.registration_seq"                    \
    " WHERE e.name = ?s ORDER BY k.sort_key"

const Listing ENTRY_LISTING = {(const ListingColumn[]){ENTRY_COLUMNS(COLUMN_JSON), {0}}, ENTRIES};

const Listing ENTRY_OUTCOME_LISTING = {
    (const ListingColumn[]){ENTRY_COLUMNS(COLUMN_JSON), OUTCOME_COLUMNS, {0}},
    ENTRIES,
};

const Listing DRAW_LISTING = {
    (const ListingColumn[]){ENTRY_COLUMNS(COLUMN_ROW_NUMBER), {0}},
    RANKED_ENTRIES,
};

const Listing DRAW_OUTCOME_LISTING = {
    (const ListingColumn[]){ENTRY_COLUMNS(COLUMN_ROW_NUMBER), OUTCOME_COLUMNS, {0}},
    RANKED_ENTRIES,
};

static bool on_event_row(char *const *values, void *context, Problem *problem)
{
    (void)problem;
    *(EventFacts *)context = (EventFacts){true,
                                          sql_number(values[0]),
                                          sql_number(values[1]),
                                          sql_number(values[2]),
                                          sql_number(values[3]),
                                          sql_number(values[4])};
    return true;
}

bool listing_read_facts(MYSQL *mysql, const char *event, EventFacts *facts, Problem *problem)
{
    *facts = (EventFacts){0};
    if (!text_is_utf8(span_of(event)))
        return command_sql_no_such_event(event, problem);
    Buffer sql = {0};
    sql_add(&sql,
            "SELECT e.codes, e.seats, e.entries_until_ms IS NOT NULL OR l.stage IS NOT NULL,"
            " COALESCE(l.stage <> 'hashing', 0), COALESCE(l.stage IN ('lining_up', 'drawn'), 0)"
            " FROM headcount_events e LEFT JOIN headcount_lotteries l ON l.event_id = e.id"
            " WHERE e.name = ?s",
            event);
    return command_sql_query(mysql, sql, on_event_row, facts, problem) &&
           (facts->exists || command_sql_no_such_event(event, problem));
}

bool listing_start_query(MYSQL *mysql, const ListingColumn *columns, Buffer *sql, Problem *problem)
{
    /* By default MySQL cuts a registration's list of codes off after 1 KiB. */
    Buffer setting = {0};
    buffer_add(&setting, "SET SESSION group_concat_max_len = 16777216");
    if (!command_sql_query(mysql, setting, NULL, NULL, problem))
        return false;
    for (const ListingColumn *column = columns; column->name; column++)
        buffer_format(sql, "%s %s", column == columns ? "SELECT" : ",", column->sql);
    return true;
}

bool listing_stream(MYSQL *mysql, const Listing *listing, const char *event, RowVisitor visit,
                    void *context, Problem *problem)
{
    Buffer sql = {0};
    if (!listing_start_query(mysql, listing->columns, &sql, problem))
        return false;
    sql_add(&sql, listing->source, event, event);
    return command_sql_query(mysql, sql, visit, context, problem);
}
