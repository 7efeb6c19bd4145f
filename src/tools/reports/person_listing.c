#include "reports/person_listing.h"

#include "protocol/member.h"
#include "protocol/stored.h"
#include "protocol/value.h"
#include "reports/command_sql.h"
#include "reports/roster_columns.h"
#include "rules/ids/owners.h"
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

/* Reads a refusal or a notice, and returns whether any of it is the user's. Where it names someone
 * else, the rest of it is about them. */
static bool read_copy(Row *row, const PersonalData *personal, const char *event_id,
                      const char *text, const cJSON *copy)
{
    Arena *arena = &row->arena;
    set(row, "event", member_text(copy, "event"));
    set(row, "registration", member_text(copy, "registration"));
    set(row, "data", stored_data(arena, text));
    if (!personal_data_is_named(personal, copy, arena))
        return personal_data_owns(personal, event_id, stored_data_key(arena, text), arena);
    set(row, "user", member_text(copy, "user"));
    set(row, "status", member_text(copy, "status"));
    set_time(row, "expires_at", member(copy, "expires_at"));
    static const char *const NAMES[] = {"quantity", "options", "seats", "codes"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        set_json(row, NAMES[i], member(copy, NAMES[i]));
    return true;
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
    set(&row, "event", values[1]);
    set(&row, "registration", values[2]);
    if (sql_number(values[4]) ||
        personal_data_owns(listing->personal, values[0],
                           owners_data_key(&row.arena, values[2], values[3]), &row.arena))
        set(&row, "data", values[3]);
    return finish_row(listing, &row, "passed_on", problem);
}

static bool list_passed_on(PersonListing *listing, Problem *problem)
{
    const PersonalData *personal = listing->personal;
    Buffer sql = {0};
    sql_add(&sql,
            "SELECT e.id, e.name, r.name, r.data, r.data_user_key <=> m.user_key"
            " FROM headcount_events e STRAIGHT_JOIN headcount_mentions m ON m.event_id = e.id"
            " STRAIGHT_JOIN headcount_registrations r ON r.event_id = e.id AND r.name = m.name"
            " WHERE m.user_key IN (?s, ?s) AND m.user_key = " USER_KEY " AND m.forget_ms IS NULL"
            " AND NOT r.user_key <=> m.user_key ORDER BY e.name, r.seq",
            personal->user.spelling, personal->user.folded, personal->user.spelling,
            personal->user.folded);
    return command_sql_query(personal->mysql, sql, on_passed_on_row, listing, problem);
}

static bool on_refusal_row(char *const *values, void *context, Problem *problem)
{
    PersonListing *listing = context;
    Row row = {0};
    set(&row, "id", values[1]);
    set(&row, "created_at", values[2]);
    cJSON *refusal = cJSON_Parse(values[3]);
    bool is_theirs = read_copy(&row, listing->personal, values[0], values[3], refusal);
    cJSON_Delete(refusal);
    return finish_row(listing, &row, is_theirs ? "refusal" : NULL, problem);
}

/* A refusal is mentioned under its user, and under the key of its data. */
static bool list_refusals(PersonListing *listing, Problem *problem)
{
    const PersonalData *personal = listing->personal;
    Spelled user = personal->user;
    Buffer sql = {0};
    sql_add(
        &sql,
        "SELECT q.event_id, q.id, q.forget_ms - ?n, q.outcome FROM (SELECT m.event_id, m.name"
        " FROM headcount_events e STRAIGHT_JOIN headcount_mentions m ON m.event_id = e.id"
        " WHERE m.user_key IN (?s, ?s) UNION SELECT m.event_id, m.name"
        " FROM headcount_data_owners o FORCE INDEX (by_user) STRAIGHT_JOIN headcount_mentions m"
        " ON m.event_id = o.event_id AND m.user_key = o.data_key WHERE o.user_hash IN (?n, ?n)) x"
        " STRAIGHT_JOIN headcount_requests q ON q.event_id = x.event_id AND q.id = x.name"
        " WHERE q.refused AND q.outcome IS NOT NULL ORDER BY q.forget_ms, q.id",
        REMEMBER_MS, user.spelling, user.folded, owners_user_hash(user.spelling),
        owners_user_hash(user.folded));
    return command_sql_query(personal->mysql, sql, on_refusal_row, listing, problem);
}

bool person_listing_add_notice(PersonListing *listing, const char *notice, Problem *problem)
{
    Row row = {0};
    cJSON *json = cJSON_Parse(notice);
    set(&row, "id", member_text(json, "notice"));
    set_time(&row, "created_at", member(json, "at"));
    bool is_theirs =
        read_copy(&row, listing->personal, personal_data_event_id(json, &row.arena), notice, json);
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
           list_refusals(listing, problem) && list_undelivered_notices(listing, problem);
}

bool person_listing_add_rejection(PersonListing *listing, const char *rejection, Problem *problem)
{
    Row row = {0};
    cJSON *json = cJSON_Parse(rejection);
    set_time(&row, "created_at", member(json, "at"));
    cJSON_Delete(json);
    return finish_row(listing, &row, "rejected_message", problem);
}
