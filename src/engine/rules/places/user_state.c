#include "rules/places/user_state.h"

User *user_find(Event *event, const char *key)
{
    Users *users = EVENT_PART(event, users);
    User **slot = (User **)map_slot(&users->by_key, event->arena, key);
    if (!*slot) {
        *slot = ARENA_NEW(event->arena, User);
        (*slot)->key = key;
        list_append(&users->all, event->arena, *slot);
    }
    return *slot;
}

OptionPlaces *user_places_with(Event *event, User *user, const Option *option)
{
    EACH (OptionPlaces, with, user->option_places)
        if (with->option == option)
            return with;
    OptionPlaces *with = ARENA_NEW(event->arena, OptionPlaces);
    with->option = option;
    list_append(&user->option_places, event->arena, with);
    return with;
}

/* An option that is wanted counts too, or a wish could later take the user past its limit. */
void user_add_counts(Context *context, Event *event, User *user, const UserCountRow *counts)
{
    ADD(context, user->registrations, counts->count);
    if (!state_is_live(counts->state))
        return;
    ADD(context, user->places, counts->places);
    ADD(context, user->live, counts->count);
    ADD(context, user->entered, counts->state == STATE_ENTERED ? counts->count : 0);
    const OptionSet *has = options_set(event, counts->options);
    EACH (const Option, option, has->options)
        ADD(context, user_places_with(event, user, option)->places, counts->places);
    EACH (const Option, option, options_set(event, counts->wants)->options)
        if (!list_has(has->options, option))
            ADD(context, user_places_with(event, user, option)->places, counts->places);
}
