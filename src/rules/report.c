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

/* A reply only points at its long texts, but they will take room when it is written out. */
static const char *weighed(Book *book, const char *text)
{
    book->reply_bytes += text ? strlen(text) : 0;
    return text;
}

Reply *report_refusal(Event *event, Status status, const char *message)
{
    Reply *reply = ARENA_NEW(&event->book->arena, Reply);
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
    Book *book = event->book;
    EventView *view = ARENA_NEW(&book->arena, EventView);
    *view = (EventView){event->terms, event->counts.tally, event->counts.waiting};
    EACH (const Option, option, event->options) {
        if (!option->exists)
            continue;
        OptionView *option_view = ARENA_NEW(&book->arena, OptionView);
        *option_view = (OptionView){weighed(book, option->name), option->capacity, option->tally};
        list_append(&view->options, &book->arena, option_view);
    }
    list_sort(&view->options, compare_option_views);

    Reply *reply = report_refusal(event, STATUS_OK, NULL);
    reply->event_view = view;
    return with_available(event, reply);
}

static RegistrationView *view_of(const Registration *registration)
{
    Book *book = registration->event->book;
    RegistrationView *view = ARENA_NEW(&book->arena, RegistrationView);
    view->user = registration->user_spelling;
    view->quantity = registration->quantity;
    view->options_json = weighed(book, registration->options->json);
    view->data = weighed(book, registration->data);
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
    Book *book = registration->event->book;
    RegistrationView *view = view_of(registration);
    if (registration->state == STATE_WAITING && !lane_find_position(registration, &view->position))
        return NULL;
    if (!pool_has_codes_of(registration))
        return NULL;
    EACH (const Code, code, registration->codes)
        if (code->state != CODE_MISSING)
            list_append(&view->codes, &book->arena, weighed(book, code->spelling));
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

static bool has_rows_of(Event *event, User *user)
{
    return !user->stored_rows ||
           event_has_item(event, &user->rows_fetch, &event->wants.user_rows, user);
}

/* Where one user is at the limit others will be, so they all share the round trip. */
static void want_rows_of_every_user(Event *event)
{
    EACH (User, user, event->limited_users)
        has_rows_of(event, user);
}

/* Keeps `oldest` sorted, and drops what falls off its end. */
static size_t keep_if_among_oldest(const Registration **oldest, size_t count,
                                   const Registration *registration)
{
    size_t place = count;
    for (; place > 0 && oldest[place - 1]->seq > registration->seq; place--)
        if (place < MAX_LISTED_REGISTRATIONS)
            oldest[place] = oldest[place - 1];
    if (place < MAX_LISTED_REGISTRATIONS)
        oldest[place] = registration;
    return MIN_OF(count + 1, (size_t)MAX_LISTED_REGISTRATIONS);
}

Reply *report_user_limit(Event *event, User *user)
{
    if (!has_rows_of(event, user)) {
        want_rows_of_every_user(event);
        return NULL;
    }
    const Registration *oldest[MAX_LISTED_REGISTRATIONS];
    size_t count = 0;
    EACH (const Registration, registration, user->registrations)
        if (state_is_live(registration->state))
            count = keep_if_among_oldest(oldest, count, registration);

    Reply *reply = report_refusal(event, STATUS_USER_LIMIT, "That is more than one user may have.");
    for (size_t i = 0; i < count; i++)
        list_append(&reply->registrations, &event->book->arena, oldest[i]->name);
    return reply;
}
