#include "rules/places/users.h"

#include "rules/line/lottery_state.h"
#include "rules/places/user_state.h"
#include "rules/places/user_totals.h"

/* Adding up costs the provider more than sending a user's few rows does. It pays only in an event
 * so large that one user's rows, before they have a total, might not fit into memory. */
#define MOST_UNSUMMED 200000

static void receive_counts(Context *context, const Need *need, const void *row)
{
    const UserCountRow *counts = row;
    User *user = user_find(need->event, counts->user_key);
    user_add_counts(context, need->event, user, counts);
    journal_keep(&context->journal);
    user->stored_registrations += counts->count;
    user->stored_live += state_is_live(counts->state) ? counts->count : 0;
}

bool users_are_limited(const Context *context, const Event *event)
{
    const EventSettings *settings = &event->row.settings;
    return settings->max_per_user != NONE || options_limit_users(event) ||
           lottery_is_open(context, event) || event->row.entered;
}

bool users_need(Context *context, Event *event, const char *key)
{
    if (!key || !event->limits_users || !event->stored->last_seq)
        return false;
    User *user = user_find(event, key);
    if (user_totals_need(context, event, user))
        return true;
    NeedKind kind = event->stored->last_seq <= MOST_UNSUMMED ? NEED_USER_COUNTS : NEED_USER_SUMS;
    return !user->stored_total &&
           need_once(context, &user->counts_need,
                     (Need){kind, .event = event, .receive = receive_counts, .text = user->key});
}

int64_t users_places(Event *event, const char *key, const Option *option)
{
    User *user = user_find(event, key);
    return option ? user_places_with(event, user, option)->places : user->places;
}

int64_t users_entries(Event *event, const char *key)
{
    return user_find(event, key)->entered;
}

void users_count(Context *context, Event *event, Registration *registration, int64_t sign)
{
    const RegistrationRow *row = &registration->row;
    if (!event->limits_users || !row->user_key || row->state == STATE_NONE)
        return;
    User *user = user_find(event, row->user_key);
    UserCountRow counts = {NULL, row->state, row->options, row->wants, sign * row->quantity, sign};
    user_add_counts(context, event, user, &counts);
    if (list_last(user->changed) != registration)
        APPEND(context, user->changed, registration);
}
