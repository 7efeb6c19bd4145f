#include "reports/person_listing.h"

#include "protocol/member.h"
#include "protocol/stored.h"
#include "protocol/value.h"
#include "reports/command_sql.h"
#include "reports/roster_columns.h"
#include "store/sql/text.h"

/* Each takes the user as spelled and as folded. */
#define USER_KEY "IF(e.case_sensitive, ?s, ?s)"
#define EVENTS_WHERE_IN_LINE                                                                \
    "SELECT DISTINCT r.event_id AS id FROM headcount_registrations r FORCE INDEX (by_user)" \
    " WHERE r.user_key IN (?s, ?s) AND " SQL_IS_IN_LINE

const ListingColumn PERSON_COLUMNS[] = {
    ROSTER_COLUMNS,
    DETAIL_COLUMNS,
    {"wants", COLUMN_JSON, "r.wants"},
    {"priority", COLUMN_JSON, "r.priority"},
    {"order", COLUMN_TEXT, "r.order_name"},
    {"line", COLUMN_TEXT, "r.order_line"},
    {"record", COLUMN_TEXT, "'registration'"},
    {"id", COLUMN_TEXT, "NULL"},
    {0},
};

/* A row that is not a registration's. It has only some of the columns. */
typedef struct {
    char *values[COUNT_OF(PERSON_COLUMNS)];
    Arena arena;
} Row;

/* An empty value is left out. */
static void set(Row *row, const char *name, const char *value)
{
    size_t index = 0;
    while (strcmp(PERSON_COLUMNS[index].name, name) != 0)
        index++;
    row->values[index] = value && *value ? arena_copy_text(&row->arena, value) : NULL;
}

static void set_json(Row *row, const char *name, const cJSON *value)
{
    char *text = cJSON_PrintUnformatted(value);
    set(row, name, text);
    cJSON_free(text);
}

static void set_time(Row *row, const char *name, const cJSON *value)
{
    int64_t time_ms;
    if (value && !value_time(value, &time_ms))
        set(row, name, arena_format(&row->arena, "%lld", (long long)time_ms));
}

/* Frees the row. Without a `record` it is not the user's, and is not visited. */
static bool finish_row(PersonListing *listing, Row *row, const char *record, Problem *problem)
{
    set(row, "record", record);
    bool ok = !record || listing->visit(row->values, listing->context, problem);
    arena_free(&row->arena);
    return ok;
}

/* Returns whether the notice is the user's. */
static bool read_notice(Row *row, const PersonalData *personal, const char *text,
                        const cJSON *notice)
{
    set(row, "id", member_text(notice, "notice"));
    set_time(row, "created_at", member(notice, "at"));
    static const char *const TEXTS[] = {"event", "registration", "user", "status", "order", "line"};
    for (size_t i = 0; i < COUNT_OF(TEXTS); i++)
        set(row, TEXTS[i], member_text(notice, TEXTS[i]));
    static const char *const VALUES[] = {"quantity", "options", "seats", "codes"};
    for (size_t i = 0; i < COUNT_OF(VALUES); i++)
        set_json(row, VALUES[i], member(notice, VALUES[i]));
    set(row, "data", stored_data(&row->arena, text));
    set_time(row, "expires_at", member(notice, "expires_at"));
    return personal_data_is_named(personal, notice, &row->arena) ||
           personal_data_is_from_guest(personal, notice, &row->arena);
}

static bool list_registrations(PersonListing *listing, Problem *problem)
{
    const PersonalData *personal = listing->personal;
    Spelled user = personal->user;
    Buffer sql = {0};
    if (!listing_start_query(personal->mysql, PERSON_COLUMNS, &sql, problem))
        return false;
    sql_add(&sql, " FROM headcount_live_registrations r"
                  " STRAIGHT_JOIN headcount_events e FORCE INDEX (by_id) ON e.id = r.event_id");
    sql_add(&sql, SQL_JOIN_POSITION(EVENTS_WHERE_IN_LINE), user.spelling, user.folded);
    sql_add(&sql,
            " WHERE r.user_key IN (?s, ?s) AND r.user_key = " USER_KEY " ORDER BY e.name, r.seq",
            user.spelling, user.folded, user.spelling, user.folded);
    return command_sql_query(personal->mysql, sql, listing->visit, listing->context, problem);
}

static bool on_passed_on_row(char *const *values, void *context, Problem *problem)
{
    PersonListing *listing = context;
    Row row = {0};
    set(&row, "event", values[0]);
    set(&row, "registration", values[1]);
    set(&row, "data", values[2]);
    return finish_row(listing, &row, "passed_on", problem);
}

static bool list_passed_on(PersonListing *listing, Problem *problem)
{
    const PersonalData *personal = listing->personal;
    Buffer sql = {0};
    sql_add(&sql,
            "SELECT e.name, r.name, IF(m.gave_data AND r.data_user_key IS NOT NULL, r.data, NULL)"
            " FROM headcount_events e STRAIGHT_JOIN headcount_former_users m"
            " ON m.event_id = e.id"
            " STRAIGHT_JOIN headcount_registrations r"
            " ON r.event_id = e.id AND r.name = m.registration"
            " WHERE m.user_key IN (?s, ?s) AND m.user_key = " USER_KEY
            " AND NOT r.user_key <=> m.user_key ORDER BY e.name, r.seq",
            personal->user.spelling, personal->user.folded, personal->user.spelling,
            personal->user.folded);
    return command_sql_query(personal->mysql, sql, on_passed_on_row, listing, problem);
}

bool person_listing_add_notice(PersonListing *listing, const char *notice, Problem *problem)
{
    Row row = {0};
    cJSON *json = cJSON_Parse(notice);
    bool is_theirs = read_notice(&row, listing->personal, notice, json);
    cJSON_Delete(json);
    return finish_row(listing, &row, is_theirs ? "notice" : NULL, problem);
}

static bool on_notice_row(char *const *values, void *context, Problem *problem)
{
    return person_listing_add_notice(context, values[0], problem);
}

static bool list_undelivered_notices(PersonListing *listing, Problem *problem)
{
    Buffer sql = {0};
    buffer_add(&sql, "SELECT notice FROM headcount_outbox");
    return command_sql_query(listing->personal->mysql, sql, on_notice_row, listing, problem);
}

bool person_listing_stream(PersonListing *listing, Problem *problem)
{
    return list_registrations(listing, problem) && list_passed_on(listing, problem) &&
           list_undelivered_notices(listing, problem);
}

bool person_listing_add_rejection(PersonListing *listing, const char *rejection, Problem *problem)
{
    Row row = {0};
    cJSON *json = cJSON_Parse(rejection);
    set_time(&row, "created_at", member(json, "at"));
    cJSON_Delete(json);
    return finish_row(listing, &row, "rejected_message", problem);
}
