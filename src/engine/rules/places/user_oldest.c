#include "rules/places/user_oldest.h"

#include "base/text.h"
#include "rules/places/user_state.h"

static void receive_listed(Context *context, const Need *need, const void *row)
{
    const ListedRow *listed = arena_clone(&context->arena, row, sizeof *listed);
    User *user = user_find(need->event, listed->user_key);
    list_append(&user->listed, &context->arena, listed);
    user->listed_to = MAX_OF(user->listed_to, listed->seq);
}

bool user_oldest_is_whole(const User *user)
{
    return user->listed.count >= user->stored_live || user->listed_to == INT64_MAX ||
           need_was_last_page(user->page);
}

void user_oldest_need_page(Context *context, Event *event, User *user)
{
    bool is_few = !user->stored_total && user->stored_live <= OLDEST_PAGE_ROWS;
    need_page(context, &user->page,
              (Need){is_few ? NEED_USER_LIVE : NEED_USER_LIVE_PAGE, .event = event,
                     .receive = receive_listed, .text = user->key, .from = user->listed_to + 1,
                     .to = INT64_MAX, .limit = is_few ? user->stored_live : OLDEST_PAGE_ROWS});
}

/* Inserts a registration by its seq, unless it is there already. A full list loses its last. */
static void keep_if_among(Oldest *oldest, int64_t seq, const char *name)
{
    size_t place = oldest->count;
    while (place > 0 && oldest->items[place - 1].seq > seq)
        place--;
    if (place > 0 && oldest->items[place - 1].seq == seq)
        return;
    oldest->has_overflowed |= oldest->count == OLDEST_PAGE_ROWS;
    if (place == OLDEST_PAGE_ROWS)
        return;
    oldest->count -= oldest->count == OLDEST_PAGE_ROWS;
    memmove(&oldest->items[place + 1], &oldest->items[place],
            (oldest->count++ - place) * sizeof(ListedRow));
    oldest->items[place] = (ListedRow){.seq = seq, .name = name};
}

bool user_oldest_find(const Event *event, const User *user, Oldest *oldest)
{
    bool is_whole = user_oldest_is_whole(user);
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

/* Where one user is at the limit, others will be. Their lists are loaded in the same round trip. */
static void prefetch_listed(Context *context, Event *event)
{
    Users *users = event->users;
    for (; users->listed_together < users->all.count && context_may_prefetch(context);
         users->listed_together++) {
        User *user = users->all.items[users->listed_together];
        if (!user->page && !user->stored_total && !user_oldest_is_whole(user))
            user_oldest_need_page(context, event, user);
    }
}

Outcome user_oldest_names(Context *context, Event *event, const char *key, List *names)
{
    User *user = user_find(event, key);
    Oldest oldest = {0};
    if (!user_oldest_find(event, user, &oldest)) {
        user_oldest_need_page(context, event, user);
        prefetch_listed(context, event);
        return NEEDS_ROWS;
    }
    for (size_t i = 0; i < MIN_OF(oldest.count, MAX_LISTED_REGISTRATIONS); i++)
        list_append(names, event->arena, oldest.items[i].name);
    return DECIDED;
}
