#include "reports/personal_data.h"

#include "protocol/member.h"
#include "protocol/value.h"
#include "reports/command_sql.h"
#include "rules/places/owners.h"
#include "store/sql/text.h"

/* Takes the user as spelled and as folded. A deleted event's rows are found by either. */
#define IS_USER(column) \
    column " IN (?s, ?s) AND (e.id IS NULL OR " column " = IF(e.case_sensitive, ?s, ?s))"

#define USER_ARGUMENTS(personal)                                                   \
    (personal)->user.spelling, (personal)->user.folded, (personal)->user.spelling, \
        (personal)->user.folded

/* How the notices of a registration may show the user's `data` without their name. */
typedef struct {
    bool was_guest;           /* The user was its first, and it had a `data` before that. */
    bool is_shared;           /* An earlier release left their `data` under another name. */
    const char *foreign_data; /* The `data` that another user has put on it since, or NULL. */
} Link;

bool personal_data_set_user(PersonalData *personal, const char *given, Problem *problem)
{
    cJSON *user = cJSON_CreateStringReference(given);
    const char *fault = value_spelled(&personal->arena, user, &personal->user);
    cJSON_Delete(user);
    return !fault || problem_set(problem, "the user %s", fault);
}

/* No name has a tab in it. */
static const char *registration_key(Arena *arena, const char *event_id, const char *registration)
{
    return arena_format(arena, "%s\t%s", event_id, registration);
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

static Link *add_link(PersonalData *personal, const char *event_id, const char *registration)
{
    Arena *arena = &personal->arena;
    void **slot =
        map_slot(&personal->registrations, arena, registration_key(arena, event_id, registration));
    if (!*slot)
        *slot = ARENA_NEW(arena, Link);
    return *slot;
}

static bool on_registration_row(char *const *values, void *context, Problem *problem)
{
    PersonalData *personal = context;
    if (values[2])
        add_link(personal, values[0], values[2]);
    if (values[1] && values[3])
        list_append(&personal->in_line, &personal->arena,
                    arena_format(&personal->arena, "\"%s\" in \"%s\"", values[3], values[1]));
    return on_event_row(values, context, problem);
}

static bool on_owner_row(char *const *values, void *context, Problem *problem)
{
    PersonalData *personal = context;
    Link *link = add_link(personal, values[0], values[2]);
    link->is_shared = sql_number(values[3]);
    link->was_guest = !link->is_shared;
    link->foreign_data = arena_copy_text(&personal->arena, values[4]);
    bool is_in_database = !values[5];
    return !is_in_database || on_event_row(values, context, problem);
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

static bool find_owned_notices(PersonalData *personal, Problem *problem)
{
    int64_t spelled = owners_user_hash(personal->user.spelling);
    int64_t folded = owners_user_hash(personal->user.folded);
    Buffer sql = {0};
    sql_add(&sql,
            "SELECT o.event_id, e.name, o.registration, o.is_shared,"
            " IF(r.data_user_key IS NULL, r.data, NULL), o.forget_ms"
            " FROM headcount_notice_owners o FORCE INDEX (by_user)"
            " LEFT JOIN headcount_registrations r FORCE INDEX (by_name)"
            " ON r.event_id = o.event_id AND r.name = o.registration"
            " LEFT JOIN headcount_events e ON e.id = o.event_id WHERE o.user_hash IN (?n, ?n)"
            " AND (e.id IS NULL OR o.user_hash = IF(e.case_sensitive, ?n, ?n))",
            spelled, folded, spelled, folded);
    return command_sql_query(personal->mysql, sql, on_owner_row, personal, problem);
}

static bool find_passed_on(PersonalData *personal, Problem *problem)
{
    Buffer sql = {0};
    sql_add(&sql,
            "SELECT DISTINCT m.event_id, e.name FROM (SELECT id FROM headcount_events"
            " UNION ALL SELECT event_id FROM headcount_deleted_events WHERE stage IS NOT NULL) a"
            " STRAIGHT_JOIN headcount_former_users m ON m.event_id = a.id"
            " LEFT JOIN headcount_events e ON e.id = a.id"
            " WHERE " IS_USER("m.user_key"),
            USER_ARGUMENTS(personal));
    return command_sql_query(personal->mysql, sql, on_event_row, personal, problem);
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
           find_owned_notices(personal, problem) && find_passed_on(personal, problem) &&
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

/* NULL if the notice has no `data`, or the user has no link to its registration. The event's id is
 * the middle of the notice's name. */
static const Link *link_of(const PersonalData *personal, const cJSON *notice, Arena *arena)
{
    const char *dash = strchr(member_text(notice, "notice"), '-');
    if (!dash || !member(notice, "data"))
        return NULL;
    const char *event_id = arena_copy(arena, dash + 1, strcspn(dash + 1, "-"));
    return map_get(&personal->registrations,
                   registration_key(arena, event_id, member_text(notice, "registration")));
}

bool personal_data_is_from_guest(const PersonalData *personal, const cJSON *notice, Arena *arena)
{
    const Link *link = link_of(personal, notice, arena);
    return link && link->was_guest && !member(notice, "user");
}

static bool may_show_data(const PersonalData *personal, const cJSON *notice, Arena *arena)
{
    const Link *link = link_of(personal, notice, arena);
    if (!link || !member(notice, "user"))
        return link != NULL;
    cJSON *foreign = cJSON_Parse(link->foreign_data);
    bool is_foreign = cJSON_Compare(member(notice, "data"), foreign, true);
    cJSON_Delete(foreign);
    return link->is_shared && !is_foreign;
}

bool personal_data_is_in_notice(const PersonalData *personal, const char *notice)
{
    Arena arena = {0};
    cJSON *json = cJSON_Parse(notice);
    bool matches =
        personal_data_is_named(personal, json, &arena) || may_show_data(personal, json, &arena);
    cJSON_Delete(json);
    arena_free(&arena);
    return matches;
}

bool personal_data_mark_notices(PersonalData *personal, const char *queue, Problem *problem)
{
    EACH (EventWithUser, event, personal->events) {
        Buffer sql = {0};
        sql_add(&sql,
                "SELECT COALESCE(MAX(number), 0) FROM headcount_outbox"
                " WHERE queue = ?s AND event_id = ?n",
                queue, event->id);
        if (!command_sql_add_up(personal->mysql, sql, &event->last_notice, problem))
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
        if (!command_sql_add_up(personal->mysql, sql, count, problem))
            return false;
    }
    return true;
}
