#include "rules/room.h"

static int64_t room(int64_t capacity, Tally tally, int64_t set_aside)
{
    return capacity == NONE ? INT64_MAX : MAX_OF(tally_available(tally, capacity) - set_aside, 0);
}

int64_t room_in_event(const Event *event)
{
    return room(event->terms.capacity, event->counts.tally, event->waitlist.set_aside);
}

int64_t room_in_option(const Option *option)
{
    return room(option->capacity, option->tally, option->set_aside);
}

int64_t room_in_options(const OptionSet *options)
{
    int64_t least = INT64_MAX;
    EACH (const Option, option, options->options)
        least = MIN_OF(least, room_in_option(option));
    return least;
}

int64_t room_for(const Event *event, const OptionSet *options)
{
    int64_t in_event = room_in_event(event);
    int64_t in_options = room_in_options(options);
    return MIN_OF(in_event, in_options);
}

bool room_has_user(Event *event, User *user)
{
    if (!user || (event->terms.max_per_user == NONE && !event->expects_user_limit))
        return true;
    if (!user->total_fetch && event->id)
        list_append(&event->limited_users, &event->batch->arena, user);
    return event_has_item(event, &user->total_fetch, &event->wants.user_totals, user);
}

int64_t room_for_user(const Event *event, const User *user)
{
    if (!user || event->terms.max_per_user == NONE)
        return INT64_MAX;
    return MAX_OF(event->terms.max_per_user - user->stored_places - user->gained_places, 0);
}
