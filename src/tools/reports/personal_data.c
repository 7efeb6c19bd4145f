#include "reports/personal_data.h"

#include "protocol/member.h"
#include "protocol/stored.h"
#include "protocol/value.h"
#include "reports/command_sql.h"
#include "rules/ids/owners.h"
#include "store/sql/text.h"

/* Takes the user as spelled and as folded. A deleted event's rows are found by either. */
#define IS_USER(column) \
    column " IN (?s, ?s) AND (e.id IS NULL OR " column " = IF(e.case_sensitive, ?s, ?s))"

#define USER_ARGUMENTS(personal)                                                   \
    (personal)->user.spelling, (personal)->user.folded, (personal)->user.spelling, \
        (personal)->user.folded

bool personal_data_set_user(PersonalData *personal, const char *given, Problem *problem)
{
    cJSON *user = cJSON_CreateStringReference(given);
    const char *fault = value_spelled(&personal->arena, user, &personal->user);
    cJSON_Delete(user);
    return !fault || problem_set(problem, "the user %s", fault);
}

/* No name has a tab in it. */
static const char *registration_key(Arena *arena, const char *event, const char *registration)
{
    return arena_format(arena, "%s\t%s", event, registration);
}

/* From an id and a name. */
static bool on_event_row(char *const *values, void *context, Problem *problem)
{
    (void)problem;
    PersonalData *personal = context;
    Arena *arena = &personal->arena;
    if (map_get(&personal->events_by_id, values[0]))
        return true;
    EventWithUser *event = ARENA_NEW(arena, EventWithUser);
    *event = (EventWithUser){sql_number(values[0]), arena_copy_text(arena, values[1])};
    *map_slot(&personal->events_by_id, arena, arena_copy_text(arena, values[0])) = event;
    list_append(&personal->events, arena, event);
    return true;
}

static bool on_case_sensitive_row(char *const *values, void *context, Problem *problem)
{
    (void)problem;
    PersonalData *personal = context;
    char *name = arena_copy_text(&personal->arena, values[0]);
    *map_slot(&personal->case_sensitive, &personal->arena, name) = name;
    return true;
}

static void add_key(Map *keys, Arena *arena, const char *key)
{
    *map_slot(keys, arena, key) = keys;
}

static bool on_registration_row(char *const *values, void *context, Problem *problem)
{
    PersonalData *personal = context;
    if (values[2])
        add_key(&personal->with_data, &personal->arena,
                registration_key(&personal->arena, values[0], values[2]));
    if (values[1] && values[3])
        list_append(&personal->in_line, &personal->arena,
                    arena_format(&personal->arena, "\"%s\" in \"%s\"", values[3], values[1]));
    return on_event_row(values, context, problem);
}

static bool on_owner_row(char *const *values, void *context, Problem *problem)
{
    PersonalData *personal = context;
    add_key(&personal->owned_data, &personal->arena,
            arena_format(&personal->arena, "%s%s", values[0], values[2]));
    bool is_in_database = !values[3];
    return !is_in_database || on_event_row(values, context, problem);
}

static bool on_mention_row(char *const *values, void *context, Problem *problem)
{
    PersonalData *personal = context;
    Arena *arena = &personal->arena;
    const char *event = values[2];
    const char *registration = values[3];
    if (registration) {
        PassedOn *passed = ARENA_NEW(arena, PassedOn);
        passed->foreign_data = arena_copy_text(arena, values[4]);
        *map_slot(&personal->passed_on, arena, registration_key(arena, event, registration)) =
            passed;
    }
    return on_event_row(values, context, problem);
}

static bool on_notice_row(char *const *values, void *context, Problem *problem)
{
    return !personal_data_is_in_notice(context, values[2]) ||
           on_event_row(values, context, problem);
}

static bool find_case_sensitive_events(PersonalData *personal, Problem *problem)
{
    Buffer sql = {0};
    buffer_add(&sql, "SELECT name FROM headcount_events WHERE case_sensitive");
    return command_sql_query(personal->mysql, sql, on_case_sensitive_row, personal, problem);
}

static bool find_registrations(PersonalData *personal, Problem *problem)
{
    Buffer sql = {0};
    sql_add(&sql,
            "SELECT DISTINCT r.event_id, e.name, IF(r.data IS NULL, NULL, r.name),"
            " IF(r.state IN ('waiting', 'entered') OR r.wants IS NOT NULL, r.name, NULL)"
            " FROM headcount_registrations r FORCE INDEX (by_user)"
            " LEFT JOIN headcount_events e ON e.id = r.event_id WHERE " IS_USER("r.user_key"),
            USER_ARGUMENTS(personal));
    return command_sql_query(personal->mysql, sql, on_registration_row, personal, problem);
}

static bool find_owned_data(PersonalData *personal, Problem *problem)
{
    int64_t spelled = owners_user_hash(personal->user.spelling);
    int64_t folded = owners_user_hash(personal->user.folded);
    Buffer sql = {0};
    sql_add(&sql,
            "SELECT o.event_id, e.name, o.data_key, o.forget_ms"
            " FROM headcount_data_owners o FORCE INDEX (by_user)"
            " LEFT JOIN headcount_events e ON e.id = o.event_id WHERE o.user_hash IN (?n, ?n)"
            " AND (e.id IS NULL OR o.user_hash = IF(e.case_sensitive, ?n, ?n))",
            spelled, folded, spelled, folded);
    return command_sql_query(personal->mysql, sql, on_owner_row, personal, problem);
}

static bool find_mentions(PersonalData *personal, Problem *problem)
{
    Buffer sql = {0};
    sql_add(&sql,
            "SELECT m.event_id, e.name, a.name, IF(m.forget_ms IS NULL, m.name, NULL),"
            " IF(COALESCE(r.data_user_key, r.user_key) = m.user_key, NULL, r.data)"
            " FROM (SELECT id, name FROM headcount_events UNION ALL SELECT event_id, name"
            " FROM headcount_deleted_events WHERE stage IS NOT NULL) a"
            " STRAIGHT_JOIN headcount_mentions m ON m.event_id = a.id"
            " LEFT JOIN headcount_events e ON e.id = a.id"
            " LEFT JOIN headcount_registrations r ON r.event_id = m.event_id AND r.name = m.name"
            " WHERE " IS_USER("m.user_key"),
            USER_ARGUMENTS(personal));
    return command_sql_query(personal->mysql, sql, on_mention_row, personal, problem);
}

static bool find_undelivered_notices(PersonalData *personal, Problem *problem)
{
    Buffer sql = {0};
    buffer_add(&sql, "SELECT o.event_id, e.name, o.notice FROM headcount_outbox o"
                     " LEFT JOIN headcount_events e ON e.id = o.event_id");
    return command_sql_query(personal->mysql, sql, on_notice_row, personal, problem);
}

bool personal_data_find(PersonalData *personal, Problem *problem)
{
    return find_case_sensitive_events(personal, problem) && find_registrations(personal, problem) &&
           find_owned_data(personal, problem) && find_mentions(personal, problem) &&
           find_undelivered_notices(personal, problem);
}

bool personal_data_is_named(const PersonalData *personal, const cJSON *notice, Arena *arena)
{
    const char *user = member_text(notice, "user");
    if (map_get(&personal->case_sensitive, member_text(notice, "event")))
        return strcmp(user, personal->user.spelling) == 0;
    return text_is_utf8(span_of(user)) &&
           strcmp(text_fold(arena, user), personal->user.folded) == 0;
}

/* The middle of the notice's name. */
const char *personal_data_event_id(const cJSON *notice, Arena *arena)
{
    const char *dash = strchr(member_text(notice, "notice"), '-');
    return dash ? arena_copy(arena, dash + 1, strcspn(dash + 1, "-")) : "";
}

bool personal_data_owns(const PersonalData *personal, const char *event_id, const char *data_key,
                        Arena *arena)
{
    return data_key &&
           map_get(&personal->owned_data, arena_format(arena, "%s%s", event_id, data_key));
}

/* Version 2 did not record owners, so for its notices the next two go by the registration. */
static bool shows_data_without_user(const PersonalData *personal, const cJSON *notice, Arena *arena)
{
    return member(notice, "data") && !member(notice, "user") &&
           map_get(&personal->with_data,
                   registration_key(arena, personal_data_event_id(notice, arena),
                                    member_text(notice, "registration")));
}

/* Any `data` may be the user's, unless it is what someone else has put on the ticket since. */
static bool shows_passed_data(const PersonalData *personal, const cJSON *notice, Arena *arena)
{
    const cJSON *data = member(notice, "data");
    const PassedOn *passed =
        map_get(&personal->passed_on, registration_key(arena, member_text(notice, "event"),
                                                       member_text(notice, "registration")));
    if (!data || !passed)
        return false;
    cJSON *foreign = cJSON_Parse(passed->foreign_data);
    bool is_foreign = cJSON_Compare(data, foreign, true);
    cJSON_Delete(foreign);
    return !is_foreign;
}

bool personal_data_is_in_notice(const PersonalData *personal, const char *notice)
{
    Arena arena = {0};
    cJSON *json = cJSON_Parse(notice);
    bool matches = personal_data_is_named(personal, json, &arena) ||
                   personal_data_owns(personal, personal_data_event_id(json, &arena),
                                      stored_data_key(&arena, notice), &arena) ||
                   shows_data_without_user(personal, json, &arena) ||
                   shows_passed_data(personal, json, &arena);
    cJSON_Delete(json);
    arena_free(&arena);
    return matches;
}

static bool on_number_row(char *const *values, void *context, Problem *problem)
{
    (void)problem;
    *(int64_t *)context += sql_number(values[0]);
    return true;
}

bool personal_data_mark_notices(PersonalData *personal, const char *queue, Problem *problem)
{
    EACH (EventWithUser, event, personal->events) {
        Buffer sql = {0};
        sql_add(&sql,
                "SELECT COALESCE(MAX(number), 0) FROM headcount_outbox"
                " WHERE queue = ?s AND event_id = ?n",
                queue, event->id);
        if (!command_sql_query(personal->mysql, sql, on_number_row, &event->last_notice, problem))
            return false;
    }
    return true;
}

bool personal_data_count_pending(const PersonalData *personal, const char *queue, int64_t *count,
                                 Problem *problem)
{
    *count = 0;
    EACH (const EventWithUser, event, personal->events) {
        Buffer sql = {0};
        sql_add(&sql,
                "SELECT COUNT(*) FROM headcount_outbox"
                " WHERE queue = ?s AND event_id = ?n AND number <= ?n"
                " UNION ALL SELECT 1 + (SELECT COUNT(*) FROM headcount_registrations r"
                " WHERE r.event_id = d.event_id) FROM headcount_deleted_events d"
                " WHERE d.event_id = ?n AND d.stage IS NOT NULL",
                queue, event->id, event->last_notice, event->id);
        if (!command_sql_query(personal->mysql, sql, on_number_row, count, problem))
            return false;
    }
    return true;
}
