#include "rules/report.h"

#include "rules/lane.h"
#include "rules/pool.h"
#include "rules/registration.h"
#include "rules/room.h"

static Status status_of(State state)
{
    static const Status STATUSES[] = {
        [STATE_CONFIRMED] = STATUS_CONFIRMED, [STATE_HELD] = STATUS_HELD,
        [STATE_WAITING] = STATUS_WAITING,     [STATE_CANCELLED] = STATUS_CANCELLED,
        [STATE_EXPIRED] = STATUS_EXPIRED,
    };
    return STATUSES[state];
}

#define ITEM_OVERHEAD_BYTES 128

/* Counts what can make a reply large: its options, codes and data, each with the room that it takes
 * in memory and in JSON. */
static const char *weighed(Batch *batch, const char *text)
{
    batch->reply_bytes += text ? strlen(text) + ITEM_OVERHEAD_BYTES : 0;
    return text;
}

Reply *report_refusal(Event *event, Status status, const char *message)
{
    Reply *reply = ARENA_NEW(&event->batch->arena, Reply);
    reply->status = status;
    reply->event = event->name;
    reply->message = message;
    return reply;
}

Reply *report_invalid(Event *event, const char *field, const char *message)
{
    Reply *reply = report_refusal(event, STATUS_INVALID, message);
    reply->field = field;
    return reply;
}

static Reply *with_available(Event *event, Reply *reply)
{
    reply->has_available = true;
    reply->available = tally_available(event->counts.tally, event->terms.capacity);
    return reply;
}

static int compare_option_views(const void *a, const void *b)
{
    return strcmp((*(const OptionView *const *)a)->name, (*(const OptionView *const *)b)->name);
}

Reply *report_event(Event *event)
{
    Batch *batch = event->batch;
    EventView *view = ARENA_NEW(&batch->arena, EventView);
    *view = (EventView){event->terms, event->counts.tally, event->counts.waiting};
    EACH (const Option, option, event->options) {
        if (!option->exists)
            continue;
        OptionView *option_view = ARENA_NEW(&batch->arena, OptionView);
        *option_view = (OptionView){weighed(batch, option->name), option->capacity, option->tally};
        list_append(&view->options, &batch->arena, option_view);
    }
    list_sort(&view->options, compare_option_views);

    Reply *reply = report_refusal(event, STATUS_OK, NULL);
    reply->event_view = view;
    return with_available(event, reply);
}

static RegistrationView *view_of(const Registration *registration)
{
    Batch *batch = registration->event->batch;
    RegistrationView *view = ARENA_NEW(&batch->arena, RegistrationView);
    view->user = registration->user_spelling;
    view->quantity = registration->quantity;
    view->options_json = weighed(batch, registration->options->json);
    view->data = weighed(batch, registration->data);
    view->expires_ms = registration->state == STATE_HELD ? registration->expires_ms : 0;
    return view;
}

static Reply *reply_with(Registration *registration, const RegistrationView *view)
{
    Reply *reply = report_refusal(registration->event, status_of(registration->state), NULL);
    reply->registration = registration->name;
    reply->registration_view = view;
    return with_available(registration->event, reply);
}

Reply *report_registration(Registration *registration)
{
    Batch *batch = registration->event->batch;
    RegistrationView *view = view_of(registration);
    if (registration->state == STATE_WAITING && !lane_find_position(registration, &view->position))
        return NULL;
    if (!pool_has_codes_of(registration))
        return NULL;
    EACH (const Code, code, registration->codes)
        if (code->state != CODE_MISSING)
            list_append(&view->codes, &batch->arena, weighed(batch, code->spelling));
    return reply_with(registration, view);
}

Reply *report_joined(Registration *registration)
{
    RegistrationView *view = view_of(registration);
    view->position = registration->event->counts.waiting;
    return reply_with(registration, view);
}

Reply *report_refusal_of(Registration *registration, Status status, const char *message)
{
    Reply *reply = reply_with(registration, view_of(registration));
    reply->status = status;
    reply->message = message;
    return reply;
}

Reply *report_wrong_state(Registration *registration, const char *message)
{
    Reply *reply = report_refusal_of(registration, STATUS_WRONG_STATE, message);
    reply->state = status_name(status_of(registration->state));
    return reply;
}

Reply *report_full(Event *event, const OptionSet *options, int64_t quantity)
{
    Reply *reply = report_refusal(event, STATUS_FULL, "There are not enough places.");
    if (room_in_event(event) >= quantity)
        EACH (const Option, option, options->options)
            if (!reply->option && room_in_option(option) < quantity)
                reply->option = option->name;
    return with_available(event, reply);
}

static void want_more_of(Event *event, User *user)
{
    if (event_want_more(event, &user->oldest_fetch))
        list_append(&event->wants.user_oldest, &event->batch->arena, user);
}

/* Where one user is at the limit others will be, so they all share the round trip. */
static void want_oldest(Event *event, User *user)
{
    want_more_of(event, user);
    EACH (User, other, event->limited_users)
        if (other->stored_rows && !other->oldest_fetch)
            want_more_of(event, other);
}

typedef struct {
    Listed items[MAX_LISTED_REGISTRATIONS];
    size_t count;
} Oldest;

/* Keeps them sorted, and drops what falls off the end. */
static void keep_if_among(Oldest *oldest, Listed listed)
{
    size_t place = oldest->count;
    for (; place > 0 && oldest->items[place - 1].seq > listed.seq; place--)
        if (place < MAX_LISTED_REGISTRATIONS)
            oldest->items[place] = oldest->items[place - 1];
    if (place < MAX_LISTED_REGISTRATIONS)
        oldest->items[place] = listed;
    oldest->count += oldest->count < MAX_LISTED_REGISTRATIONS;
}

/* A stored row counts unless its registration is here, and may have ended since. */
static bool find_oldest(Event *event, const User *user, Oldest *oldest)
{
    size_t live_stored = 0;
    EACH (const Listed, listed, user->oldest) {
        const Name *name = map_get(&event->names, listed->name);
        const Registration *here = name ? name->registration : NULL;
        live_stored += !here || state_is_live(here->state);
        if (!here)
            keep_if_among(oldest, *listed);
    }
    EACH (const Registration, here, user->registrations)
        if (state_is_live(here->state))
            keep_if_among(oldest, (Listed){here->seq, here->name});
    return !user->stored_rows || user->oldest_complete || live_stored >= MAX_LISTED_REGISTRATIONS;
}

Reply *report_user_limit(Event *event, User *user)
{
    Oldest oldest = {0};
    if (!find_oldest(event, user, &oldest)) {
        want_oldest(event, user);
        return NULL;
    }
    Reply *reply = report_refusal(event, STATUS_USER_LIMIT, "That is more than one user may have.");
    for (size_t i = 0; i < oldest.count; i++)
        list_append(&reply->registrations, &event->batch->arena, oldest.items[i].name);
    return reply;
}
