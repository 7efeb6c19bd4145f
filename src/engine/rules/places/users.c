#include "rules/places/users.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/map.h"
#include "base/text.h"
#include "rules/changes.h"
#include "rules/line/lottery_state.h"

/* From this many registrations, in any state, a user gets a stored total. */
#define MANY_REGISTRATIONS 100

/* Adding up costs the provider more than sending a user's few rows does. It pays only in an event
 * so large that one user's rows, before they have a total, might not fit into memory. */
#define MOST_UNSUMMED 200000

/* How many of a user's live registrations are loaded, or kept in a total, at a time. */
#define LISTED 32

typedef struct {
    const Option *option;
    int64_t places;
} OptionPlaces;

typedef struct User {
    const char *key;
    const Need *total_need;
    const Need *counts_need;
    const UserTotalRow *stored_total;
    bool is_forgotten;

    /* What is stored, once that is loaded, plus what has changed. */
    int64_t places;
    int64_t live;
    int64_t entered;
    int64_t registrations;
    List option_places;

    int64_t stored_live;
    int64_t stored_registrations;
    List listed;       /* ListedRow: the stored live registrations up to `listed_to`. */
    int64_t listed_to; /* INT64_MAX if there are no others. */
    const Need *page;
    List changed; /* Registration: those that are or were the user's. */
    struct User *recounted;
} User;

typedef struct Users {
    const Need *all_totals;
    Map by_key;
    List all;
    uint32_t listed_together; /* How many of `all` have had their chance to share a round trip. */
} Users;

typedef struct {
    ListedRow items[LISTED];
    size_t count;
    bool has_overflowed;
} Oldest;

static User *user_of(Event *event, const char *key)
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

static OptionPlaces *places_with(Event *event, User *user, const Option *option)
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
static void add_counts(Context *context, Event *event, User *user, const UserCountRow *counts)
{
    ADD(context, user->registrations, counts->count);
    if (!state_is_live(counts->state))
        return;
    ADD(context, user->places, counts->places);
    ADD(context, user->live, counts->count);
    ADD(context, user->entered, counts->state == STATE_ENTERED ? counts->count : 0);
    const OptionSet *has = options_set(event, counts->options);
    EACH (const Option, option, has->options)
        ADD(context, places_with(event, user, option)->places, counts->places);
    EACH (const Option, option, options_set(event, counts->wants)->options)
        if (!list_has(has->options, option))
            ADD(context, places_with(event, user, option)->places, counts->places);
}

static void receive_counts(Context *context, const Need *need, const void *row)
{
    const UserCountRow *counts = row;
    User *user = user_of(need->event, counts->user_key);
    add_counts(context, need->event, user, counts);
    journal_keep(&context->journal);
    user->stored_registrations += counts->count;
    user->stored_live += state_is_live(counts->state) ? counts->count : 0;
}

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
    User *user = user_of(event, total->user_key);
    user->stored_total = total;
    user->places += total->places;
    user->live += total->live;
    user->entered += total->entered;
    user->stored_live = total->live;
    user->listed_to = total->listed_to;

    ListedRow entry = {0};
    char *rest = arena_copy_text(event->arena, total->option_places);
    while (take_entry(&rest, &entry.seq, &entry.name))
        places_with(event, user, options_find(event, entry.name))->places += entry.seq;
    rest = arena_copy_text(event->arena, total->oldest);
    while (take_entry(&rest, &entry.seq, &entry.name))
        list_append(&user->listed, event->arena, ARENA_CLONE(event->arena, entry));
}

bool users_are_limited(const Context *context, const Event *event)
{
    const EventSettings *settings = &event->row.settings;
    return settings->max_per_user != NONE || options_limit_users(event) ||
           lottery_is_open(context, event) || event->row.entered;
}

static bool keeps_totals(const Event *event)
{
    return event->limits_users && !event->row.settings.recount;
}

static bool need_total(Context *context, Event *event, User *user)
{
    return event->stored->user_totals && keeps_totals(event) &&
           need_once(context, &user->total_need,
                     (Need){NEED_USER_TOTAL, .event = event, .receive = receive_total,
                            .text = user->key});
}

bool users_need(Context *context, Event *event, const char *key)
{
    if (!key || !event->limits_users || !event->stored->last_seq)
        return false;
    User *user = user_of(event, key);
    if (need_total(context, event, user))
        return true;
    NeedKind kind = event->stored->last_seq <= MOST_UNSUMMED ? NEED_USER_COUNTS : NEED_USER_SUMS;
    return !user->stored_total &&
           need_once(context, &user->counts_need,
                     (Need){kind, .event = event, .receive = receive_counts, .text = user->key});
}

int64_t users_places(Event *event, const char *key, const Option *option)
{
    User *user = user_of(event, key);
    return option ? places_with(event, user, option)->places : user->places;
}

int64_t users_entries(Event *event, const char *key)
{
    return user_of(event, key)->entered;
}

void users_count(Context *context, Event *event, Registration *registration, int64_t sign)
{
    const RegistrationRow *row = &registration->row;
    if (!event->limits_users || !row->user_key || row->state == STATE_NONE)
        return;
    User *user = user_of(event, row->user_key);
    UserCountRow counts = {NULL, row->state, row->options, row->wants, sign * row->quantity, sign};
    add_counts(context, event, user, &counts);
    if (list_last(user->changed) != registration)
        APPEND(context, user->changed, registration);
}

static void receive_listed(Context *context, const Need *need, const void *row)
{
    const ListedRow *listed = arena_clone(&context->arena, row, sizeof *listed);
    User *user = user_of(need->event, listed->user_key);
    list_append(&user->listed, &context->arena, listed);
    user->listed_to = MAX_OF(user->listed_to, listed->seq);
}

static bool is_listed_whole(const User *user)
{
    return user->listed.count >= user->stored_live || user->listed_to == INT64_MAX ||
           need_was_last_page(user->page);
}

static void need_listed(Context *context, Event *event, User *user)
{
    bool is_few = !user->stored_total && user->stored_live <= LISTED;
    need_page(context, &user->page,
              (Need){is_few ? NEED_USER_LIVE : NEED_USER_LIVE_PAGE, .event = event,
                     .receive = receive_listed, .text = user->key, .from = user->listed_to + 1,
                     .to = INT64_MAX, .limit = is_few ? user->stored_live : LISTED});
}

/* Keeps them sorted, each once, and drops what falls off the end. */
static void keep_if_among(Oldest *oldest, int64_t seq, const char *name)
{
    size_t place = oldest->count;
    while (place > 0 && oldest->items[place - 1].seq > seq)
        place--;
    if (place > 0 && oldest->items[place - 1].seq == seq)
        return;
    oldest->has_overflowed |= oldest->count == LISTED;
    if (place == LISTED)
        return;
    oldest->count -= oldest->count == LISTED;
    memmove(&oldest->items[place + 1], &oldest->items[place],
            (oldest->count++ - place) * sizeof(ListedRow));
    oldest->items[place] = (ListedRow){.seq = seq, .name = name};
}

/* Returns whether it found all of the user's live registrations, or enough for a refusal. */
static bool find_oldest(const Event *event, const User *user, Oldest *oldest)
{
    bool is_whole = is_listed_whole(user);
    EACH (const ListedRow, listed, user->listed) {
        const Registration *here = registrations_find(event, listed->name);
        if (!here || !here->is_changed)
            keep_if_among(oldest, listed->seq, listed->name);
    }
    EACH (const Registration, changed, user->changed) {
        const RegistrationRow *row = &changed->row;
        if (state_is_live(row->state) && (is_whole || row->seq <= user->listed_to) &&
            text_equals(row->user_key, user->key))
            keep_if_among(oldest, row->seq, row->name);
    }
    return is_whole || oldest->count >= MAX_LISTED_REGISTRATIONS;
}

/* Where one user is at the limit others will be, so they all share the round trip. */
static void prefetch_listed(Context *context, Event *event)
{
    Users *users = event->users;
    for (; users->listed_together < users->all.count && context_may_prefetch(context);
         users->listed_together++) {
        User *user = users->all.items[users->listed_together];
        if (!user->page && !user->stored_total && !is_listed_whole(user))
            need_listed(context, event, user);
    }
}

Outcome users_list_oldest(Context *context, Event *event, const char *key, List *names)
{
    User *user = user_of(event, key);
    Oldest oldest = {0};
    if (!find_oldest(event, user, &oldest)) {
        need_listed(context, event, user);
        prefetch_listed(context, event);
        return NEEDS_ROWS;
    }
    for (size_t i = 0; i < MIN_OF(oldest.count, MAX_LISTED_REGISTRATIONS); i++)
        list_append(names, event->arena, oldest.items[i].name);
    return DECIDED;
}

void users_forget(Event *event, const char *key)
{
    user_of(event, key)->is_forgotten = true;
}

static bool gets_total(const User *user)
{
    bool is_counted = need_is_loaded(user->counts_need);
    return !user->is_forgotten &&
           (user->stored_total ? user->changed.count || user->page
                               : is_counted && user->registrations >= MANY_REGISTRATIONS);
}

bool users_may_have_changed(const Event *event, const char *key)
{
    const User *user = event->users ? map_get(&event->users->by_key, key) : NULL;
    return !event->limits_users ||
           (user && (user->changed.count || user->is_forgotten || gets_total(user)));
}

static List all_users(const Event *event)
{
    return event->users && keeps_totals(event) ? event->users->all : (List){0};
}

bool users_need_totals(Context *context, Event *event)
{
    bool needs_rows = false;
    EACH (User, user, all_users(event)) {
        if ((user->changed.count || user->is_forgotten) && need_total(context, event, user)) {
            needs_rows = true;
        } else if (gets_total(user) && !find_oldest(event, user, &(Oldest){0})) {
            need_listed(context, event, user);
            needs_rows = true;
        }
    }
    return needs_rows;
}

static const UserTotalRow *total_of(Context *context, const Event *event, const User *user)
{
    Buffer *text = &context->scratch;
    Oldest oldest = {0};
    find_oldest(event, user, &oldest);
    UserTotalRow total = {user->key, user->places, user->live, user->entered};
    total.listed_to = is_listed_whole(user) ? INT64_MAX : user->listed_to;
    if (oldest.has_overflowed)
        total.listed_to = oldest.items[LISTED - 1].seq;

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
    add_counts(context, need->event, user_of(need->event, counts->user_key)->recounted, counts);
    journal_keep(&context->journal);
}

bool users_need_recount(Context *context, Event *event)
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

int64_t users_stored_totals(const Event *event)
{
    return event->users->all.count;
}

static bool agrees_with_recount(Event *event, User *user)
{
    User *recounted = user->recounted;
    for (int side = 0; side <= 1; side++)
        EACH (const OptionPlaces, with, (side ? user : recounted)->option_places)
            if (with->places != places_with(event, side ? recounted : user, with->option)->places)
                return false;
    return user->places == recounted->places && user->live == recounted->live &&
           user->entered == recounted->entered;
}

int64_t users_wrong_totals(Event *event)
{
    int64_t count = 0;
    EACH (User, user, event->users->all)
        count += !agrees_with_recount(event, user);
    return count;
}

void users_drop_totals(Context *context, Event *event)
{
    changes_write(context, (Write){TABLE_USER_TOTALS, WRITE_CLEAR, event});
    event->row.user_totals = 0;
}

void users_write(Context *context, Event *event)
{
    if (event->row.user_totals && !keeps_totals(event))
        users_drop_totals(context, event);
    EACH (const User, user, all_users(event)) {
        const UserTotalRow *total = gets_total(user) ? total_of(context, event, user) : NULL;
        if (!total && !user->is_forgotten)
            continue;
        changes_write_row(context, event, TABLE_USER_TOTALS, total, user->stored_total);
        event->row.user_totals += (total != NULL) - (user->stored_total != NULL);
    }
}
