#include "rules/places/describe.h"

#include "rules/changes.h"
#include "rules/kinds/kind.h"
#include "rules/line/lanes.h"
#include "rules/line/lottery.h"
#include "rules/places/sale_times.h"
#include "rules/places/stock.h"

/* What an item takes in JSON besides its text. */
#define OPTION_JSON_BYTES 256
#define NAME_JSON_BYTES 4

/* No option takes less in JSON. */
#define LEAST_OPTION_JSON_BYTES 128

/* A refusal is remembered in a column of 64 KiB. One set of options always takes less than this,
 * which leaves room for its other fields. */
#define MAX_REFUSED_OPTIONS_BYTES (52 * KIB)
_Static_assert((MAX_REQUEST_OPTIONS + 1) * (2 * MAX_NAME_BYTES + NAME_JSON_BYTES) <
                   MAX_REFUSED_OPTIONS_BYTES,
               "a request's options and a price class fit, with every character escaped");

/* Counts a text against the budget, and returns it. It counts twice, because it is copied into the
 * JSON and again for Redis. */
static const char *weighed(Context *context, const char *text, int64_t extra_bytes)
{
    context_spend(context, (Budget){.bytes = text ? 2 * ((int64_t)strlen(text) + extra_bytes) : 0});
    return text;
}

static Reply *with_available(const Event *event, Reply *reply)
{
    reply->has_available = true;
    reply->available = event_available(event);
    return reply;
}

Result describe_available(const Event *event, const Option *option, const char *message)
{
    Reply *reply = reply_new(event, STATUS_FULL, message);
    reply->option = option ? option->row.name : NULL;
    return decided(with_available(event, reply));
}

static int64_t shown_room(const Room *room, const OptionSet *options)
{
    int64_t places = room->event->row.cancelled ? 0 : room_for(room, options);
    return places == INT64_MAX ? NONE : places;
}

Result describe_full(const Room *room, Ask ask)
{
    Event *event = room->event;
    Shortage shortage = room_shortage(room, ask);
    Result result = describe_available(event, shortage.option,
                                       shortage.is_short ? "There are not enough places."
                                                         : "There are not enough seats together.");
    reply_add_number(result.reply, event->arena, "room", shown_room(room, ask.options));
    int64_t most_together = room_most_together(room, ask);
    if (most_together < ask.quantity)
        reply_add_number(result.reply, event->arena, "most_together", most_together);
    return result;
}

static int compare_option_views(const void *a, const void *b)
{
    return strcmp((*(const OptionView *const *)a)->name, (*(const OptionView *const *)b)->name);
}

/* A step that comes after MAX_REPLY_BYTES of options will be truncated, so it needs no views. */
static List option_views(Context *context, const Room *room)
{
    Event *event = room->event;
    List views = {0};
    if (context->shown_options > (int64_t)(MAX_REPLY_BYTES / LEAST_OPTION_JSON_BYTES))
        return views;
    EACH (Option, option, options_all(event)) {
        if (!option->exists)
            continue;
        OptionSet alone = {.options = {(void *[]){option}, 1}};
        OptionView view = {weighed(context, option->row.name, OPTION_JSON_BYTES),
                           option->row.settings, option->row.tally, shown_room(room, &alone)};
        list_append(&views, event->arena, ARENA_CLONE(event->arena, view));
    }
    list_sort(&views, compare_option_views);
    if (views.count)
        ADD(context, context->shown_options, views.count);
    return views;
}

Result describe_event(Context *context, Event *event)
{
    const EventRow *row = &event->row;
    Room room = room_of(context, event, false);
    room.is_closed = false; /* An event's `room` takes no account of times. */
    EventView view = {.settings = row->settings,
                      .tally = row->tally,
                      .redeemed = row->redeemed,
                      .on_shelf = stock_on_shelf(row),
                      .incoming = row->incoming,
                      .short_by = stock_short(row),
                      .waiting = row->waiting,
                      .entered = row->entered,
                      .room = shown_room(&room, &(OptionSet){0}),
                      .last_change = row->last_change,
                      .is_cancelled = row->cancelled,
                      .sale = sale_times_state(context, event),
                      .entries_digest = lottery_row(event)->digest,
                      .seed = lottery_row(event)->seed,
                      .options = option_views(context, &room)};
    Reply *reply = reply_new(event, STATUS_OK, NULL);
    reply->event_view = ARENA_CLONE(event->arena, view);
    return decided(with_available(event, reply));
}

static RegistrationView *view_of(Context *context, const RegistrationRow *row)
{
    RegistrationView view = {.user = registration_user(row),
                             .quantity = row->quantity,
                             .options_json = weighed(context, row->options, 0),
                             .wants_json = weighed(context, row->wants, 0),
                             .data = weighed(context, row->data, 0),
                             .expires_ms = row->state == STATE_HELD ? row->expires_ms : 0,
                             .priority = row->state == STATE_ENTERED ? row->priority : NONE,
                             .redeemed = row->redeemed,
                             .redeemed_ms = row->redeemed_ms};
    return ARENA_CLONE(&context->arena, view);
}

static Reply *reply_with(const Event *event, const RegistrationRow *row,
                         const RegistrationView *view)
{
    Reply *reply = reply_new(event, (Status)row->state, NULL);
    reply->order = row->order;
    reply->line = row->order_line;
    reply->registration = row->name;
    reply->registration_view = view;
    return with_available(event, reply);
}

static Result describe(Context *context, Event *event, const RegistrationRow *row, int64_t position)
{
    bool has_items = state_takes_places(row->state) && event->kind->describe;
    if (has_items && kind_need_items(context, event, row))
        return needs_rows();
    RegistrationView *view = view_of(context, row);
    view->position = position;
    Reply *reply = reply_with(event, row, view);
    if (has_items)
        event->kind->describe(context, event, row, reply);
    EACH (const char, code, reply->codes)
        weighed(context, code, NAME_JSON_BYTES);
    return decided(reply);
}

Result describe_registration(Context *context, Event *event, const Registration *registration)
{
    int64_t position = 0;
    if (registration_is_in_line(&registration->row) &&
        lanes_need_position(context, event, registration, &position))
        return needs_rows();
    return describe(context, event, &registration->row, position);
}

Result describe_newcomer(Context *context, Event *event, const Registration *registration)
{
    return describe(context, event, &registration->row, event_line_length(event));
}

Result describe_refusal(Context *context, const Event *event, const Registration *registration,
                        Status status, const char *message)
{
    const RegistrationRow *row = &registration->row;
    RegistrationView *view = view_of(context, row);
    view->user = view->data = NULL;
    if (row->options && row->wants &&
        strlen(row->options) + strlen(row->wants) > MAX_REFUSED_OPTIONS_BYTES)
        view->wants_json = NULL;
    Reply *reply = reply_with(event, row, view);
    reply->status = status;
    reply->message = message;
    return decided(reply);
}

Result describe_wrong_state(Context *context, const Event *event, const Registration *registration,
                            const char *message)
{
    Result result = describe_refusal(context, event, registration, STATUS_WRONG_STATE, message);
    result.reply->state = status_name((Status)registration->row.state);
    return result;
}

Result describe_passed_on(const Event *event, const Registration *registration)
{
    Reply *reply = reply_new(event, STATUS_PASSED_ON, NULL);
    reply->registration = registration->row.name;
    return decided(reply);
}

Result describe_option_in_use(const Event *event, const Option *option)
{
    Result result = refuse(event, STATUS_IN_USE, "This option is in use.");
    result.reply->option = option->row.name;
    return result;
}

Outcome describe_in_notice(Context *context, Event *event, const Registration *registration,
                           const char *type)
{
    Result result = describe_registration(context, event, registration);
    if (result.outcome == DECIDED)
        changes_notify(context, event, type, result.reply, registration->row.data_user_key);
    return result.outcome;
}
