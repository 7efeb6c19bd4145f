#include "rules/places/user_totals.h"

#include <inttypes.h>
#include <stdlib.h>

#include "rules/changes.h"
#include "rules/places/user_oldest.h"
#include "rules/places/user_state.h"

/* From this many registrations, in any state, a user gets a stored total. */
#define MANY_REGISTRATIONS 100

/* Gives the next entry's number and name, or false at the end. */
static bool take_entry(char **rest, int64_t *number, const char **name)
{
    char *entry = *rest ? strsep(rest, "\n") : NULL;
    char *tab = entry ? strchr(entry, '\t') : NULL;
    if (!tab)
        return false;
    *number = strtoll(entry, NULL, 10);
    *name = tab + 1;
    return true;
}

static void receive_total(Context *context, const Need *need, const void *row)
{
    Event *event = need->event;
    const UserTotalRow *total = arena_clone(&context->arena, row, sizeof *total);
    User *user = user_find(event, total->user_key);
    user->stored_total = total;
    user->places += total->places;
    user->live += total->live;
    user->entered += total->entered;
    user->stored_live = total->live;
    user->listed_to = total->listed_to;

    ListedRow entry = {0};
    char *rest = arena_copy_text(event->arena, total->option_places);
    while (take_entry(&rest, &entry.seq, &entry.name))
        user_places_with(event, user, options_find(event, entry.name))->places += entry.seq;
    rest = arena_copy_text(event->arena, total->oldest);
    while (take_entry(&rest, &entry.seq, &entry.name))
        list_append(&user->listed, event->arena, ARENA_CLONE(event->arena, entry));
}

static bool keeps_totals(const Event *event)
{
    return event->limits_users && !event->row.settings.recount;
}

bool user_totals_need(Context *context, Event *event, User *user)
{
    return event->stored->user_totals && keeps_totals(event) &&
           need_once(context, &user->total_need,
                     (Need){NEED_USER_TOTAL, .event = event, .receive = receive_total,
                            .text = user->key});
}

void user_totals_forget(Event *event, const char *key)
{
    user_find(event, key)->is_forgotten = true;
}

static bool gets_total(const User *user)
{
    bool is_counted = need_is_loaded(user->counts_need);
    return !user->is_forgotten &&
           (user->stored_total ? user->changed.count || user->page
                               : is_counted && user->registrations >= MANY_REGISTRATIONS);
}

bool user_totals_may_have_changed(const Event *event, const char *key)
{
    const User *user = event->users ? map_get(&event->users->by_key, key) : NULL;
    return !event->limits_users ||
           (user && (user->changed.count || user->is_forgotten || gets_total(user)));
}

static List all_users(const Event *event)
{
    return event->users && keeps_totals(event) ? event->users->all : (List){0};
}

bool user_totals_need_for_writing(Context *context, Event *event)
{
    bool needs_rows = false;
    EACH (User, user, all_users(event)) {
        if ((user->changed.count || user->is_forgotten) && user_totals_need(context, event, user)) {
            needs_rows = true;
        } else if (gets_total(user) && !user_oldest_find(event, user, &(Oldest){0})) {
            user_oldest_need_page(context, event, user);
            needs_rows = true;
        }
    }
    return needs_rows;
}

static const UserTotalRow *total_of(Context *context, const Event *event, const User *user)
{
    Buffer *text = &context->scratch;
    Oldest oldest = {0};
    user_oldest_find(event, user, &oldest);
    UserTotalRow total = {user->key, user->places, user->live, user->entered};
    total.listed_to = user_oldest_is_whole(user) ? INT64_MAX : user->listed_to;
    if (oldest.has_overflowed)
        total.listed_to = oldest.items[OLDEST_PAGE_ROWS - 1].seq;

    buffer_clear(text);
    EACH (const OptionPlaces, with, user->option_places)
        if (with->places)
            buffer_format(text, "%" PRId64 "\t%s\n", with->places, with->option->row.name);
    total.option_places = context_keep_scratch(context);
    buffer_clear(text);
    for (size_t i = 0; i < oldest.count; i++)
        buffer_format(text, "%" PRId64 "\t%s\n", oldest.items[i].seq, oldest.items[i].name);
    total.oldest = context_keep_scratch(context);
    return ARENA_CLONE(&context->arena, total);
}

static void receive_recounted(Context *context, const Need *need, const void *row)
{
    const UserCountRow *counts = row;
    user_add_counts(context, need->event, user_find(need->event, counts->user_key)->recounted,
                    counts);
    journal_keep(&context->journal);
}

bool user_totals_need_recount(Context *context, Event *event)
{
    Users *users = EVENT_PART(event, users);
    bool needs_rows = need_once(context, &users->all_totals,
                                (Need){NEED_ALL_TOTALS, .event = event, .receive = receive_total});
    EACH (User, user, users->all) {
        if (!user->recounted)
            user->recounted = ARENA_NEW(event->arena, User);
        needs_rows |= need_once(context, &user->recounted->counts_need,
                                (Need){NEED_USER_SUMS, .event = event, .receive = receive_recounted,
                                       .text = user->key});
    }
    return needs_rows;
}

int64_t user_totals_count(const Event *event)
{
    return event->users->all.count;
}

static bool agrees_with_recount(Event *event, User *user)
{
    User *recounted = user->recounted;
    for (int side = 0; side <= 1; side++)
        EACH (const OptionPlaces, with, (side ? user : recounted)->option_places)
            if (with->places !=
                user_places_with(event, side ? recounted : user, with->option)->places)
                return false;
    return user->places == recounted->places && user->live == recounted->live &&
           user->entered == recounted->entered;
}

int64_t user_totals_count_wrong(Event *event)
{
    int64_t count = 0;
    EACH (User, user, event->users->all)
        count += !agrees_with_recount(event, user);
    return count;
}

void user_totals_drop(Context *context, Event *event)
{
    changes_write(context, (Write){TABLE_USER_TOTALS, WRITE_CLEAR, event});
    event->row.user_totals = 0;
}

void user_totals_write(Context *context, Event *event)
{
    if (event->row.user_totals && !keeps_totals(event))
        user_totals_drop(context, event);
    EACH (const User, user, all_users(event)) {
        const UserTotalRow *total = gets_total(user) ? total_of(context, event, user) : NULL;
        if (!total && !user->is_forgotten)
            continue;
        changes_write_row(context, event, TABLE_USER_TOTALS, total, user->stored_total);
        event->row.user_totals += (total != NULL) - (user->stored_total != NULL);
    }
}
