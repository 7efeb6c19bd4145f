#include "rules/places/user_limits.h"

#include "base/text.h"
#include "rules/places/user_oldest.h"
#include "rules/places/users.h"

/* A limit that a user would pass. */
typedef struct {
    bool is_over;
    int64_t limit;        /* NONE for a second lottery entry. */
    const Option *option; /* NULL for the event's. */
} Excess;

/* The places that a row adds to a user's total for an option. With a NULL option, to their total in
 * the event. */
static int64_t places_of(Event *event, const RegistrationRow *row, const char *user_key,
                         const Option *option)
{
    bool counts = state_is_live(row->state) && text_equals(row->user_key, user_key) &&
                  (!option || list_has(options_set(event, row->options)->options, option) ||
                   list_has(options_set(event, row->wants)->options, option));
    return counts ? row->quantity : 0;
}

static Excess excess_in(Event *event, const RegistrationRow *row, const RegistrationRow *next,
                        const Option *option)
{
    const char *key = next->user_key;
    int64_t limit = option ? option->row.settings.max_per_user : event->row.settings.max_per_user;
    if (limit == NONE)
        return (Excess){false};
    int64_t rise = places_of(event, next, key, option) - places_of(event, row, key, option);
    return (Excess){rise > 0 && users_places(event, key, option) + rise > limit, limit, option};
}

static bool is_second_entry(Event *event, const RegistrationRow *row, const RegistrationRow *next)
{
    bool was_theirs = row->state == STATE_ENTERED && text_equals(row->user_key, next->user_key);
    return next->state == STATE_ENTERED && !was_theirs && users_entries(event, next->user_key) > 0;
}

static Excess find_excess(Event *event, const RegistrationRow *row, const RegistrationRow *next,
                          bool has_limits)
{
    Excess excess = has_limits ? excess_in(event, row, next, NULL) : (Excess){false};
    if (!excess.is_over && is_second_entry(event, row, next))
        excess = (Excess){true, NONE};
    for (int wanted = 0; wanted <= 1; wanted++)
        EACH (const Option, option,
              options_set(event, wanted ? next->wants : next->options)->options)
            if (has_limits && !excess.is_over)
                excess = excess_in(event, row, next, option);
    return excess;
}

Result user_limits_check(Context *context, Event *event, const RegistrationRow *row,
                         const RegistrationRow *next, int64_t overrides)
{
    if (!next->user_key || !event->limits_users)
        return passed();
    if (users_need(context, event, next->user_key))
        return needs_rows();
    Excess excess = find_excess(event, row, next, !(overrides & OVERRIDE_USER_LIMIT));
    if (!excess.is_over)
        return passed();
    Reply *reply = reply_new(event, STATUS_USER_LIMIT,
                             excess.limit == NONE ? "This user has already entered."
                                                  : "That is more than one user may have.");
    if (user_oldest_names(context, event, next->user_key, &reply->registrations) != DECIDED)
        return needs_rows();
    reply->option = excess.option ? excess.option->row.name : NULL;
    if (excess.limit != NONE)
        reply_add_number(reply, event->arena, "max_per_user", excess.limit);
    return decided(reply);
}

int64_t user_limits_allowance(Event *event, const RegistrationRow *next, int64_t overrides)
{
    const char *key = next->user_key;
    int64_t allowance = INT64_MAX;
    if (!key || overrides & OVERRIDE_USER_LIMIT)
        return allowance;
    if (event->row.settings.max_per_user != NONE)
        allowance = event->row.settings.max_per_user - users_places(event, key, NULL);
    EACH (const Option, option, options_set(event, next->options)->options)
        if (option->row.settings.max_per_user != NONE)
            allowance = MIN_OF(allowance, option->row.settings.max_per_user -
                                              users_places(event, key, option));
    return allowance;
}

Result user_limits_check_named(Event *event, const RegistrationRow *row,
                               const RegistrationRow *next, int64_t overrides)
{
    if (next->user_key || overrides & OVERRIDE_USER_LIMIT)
        return passed();
    List had = options_set(event, row->options)->options;
    EACH (const Option, option, options_set(event, next->options)->options)
        if (option->row.settings.max_per_user != NONE &&
            (registration_grows(row, next) || !list_has(had, option)))
            return refuse_invalid(event, "user",
                                  "An option has max_per_user, so user is required.");
    return passed();
}
