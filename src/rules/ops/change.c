/* Changing a registration in place. Only increases are checked. */
#include "base/text.h"
#include "rules/ops/checks.h"
#include "rules/parts/lottery.h"
#include "rules/parts/transition.h"
#include "rules/parts/requests.h"
#include "rules/kinds/seats/seats.h"
#include "rules/parts/users.h"
#include "rules/parts/waitlist.h"

#define PLACE_FIELDS (FIELD(QUANTITY) | FIELD(NEW_OPTIONS) | FIELD(SEATS))
#define CHANGING_FIELDS (PLACE_FIELDS | FIELD(USER) | FIELD(DATA) | FIELD(REPLACE_CODES))

/* A change on its way through the checks. */
typedef struct {
    const Request *request;
    Registration *registration;
    RegistrationRow next;
    Ask ask;
    Numbers seats; /* Picked. */
    int64_t replaced_codes;
} Amendment;

static Fault complete(Request *request)
{
    uint64_t changing = request->stated & CHANGING_FIELDS;
    if (!changing)
        return (Fault){"quantity", "or options, user, data, seats or replace_codes is required"};
    if (request->wishes && changing != FIELD(NEW_OPTIONS))
        return (Fault){"wait", "is only for a change of options alone"};
    return complete_seats(request);
}

static void prefetch(Context *context, Event *event, const Request *request)
{
    const Registration *registration =
        prefetch_registration(context, event, request, request->registration);
    if (request->user.spelling)
        users_need(context, event, event_key(event, request->user));
    else if (registration)
        users_need(context, event, registration->row.user_key);
    code_rows_need_each(context, event, request->rare->codes);
    seats_need_names(context, event, request->rare->seats);
}

static bool takes_places(const Request *request)
{
    return request->stated & PLACE_FIELDS;
}

/* The data stays with the registration, but is still its giver's to have erased. */
static void set_person(const Event *event, const Request *request, RegistrationRow *next)
{
    const char *giver = next->data_user_key ? next->data_user_key : next->user_key;
    if (request->user.spelling)
        registration_set_user(event, next, request->user);
    if (request->data.json)
        next->data = request->data.json;
    bool is_passed_on = next->data && !request->data.json && !text_equals(giver, next->user_key);
    next->data_user_key = is_passed_on ? giver : NULL;
}

/* Gives the options that the request names, or NULL. */
static Result check_fields(Context *context, Event *event, Amendment *amendment,
                           OptionSet **options)
{
    const Request *request = amendment->request;
    bool names_options = request->stated & FIELD(NEW_OPTIONS);
    *options = names_options ? options_set_of(context, event, request->options) : NULL;
    Reply *refusal = names_options ? check_options(event, *options) : NULL;
    if (!refusal)
        refusal = check_quantity(event, request->quantity);
    if (refusal)
        return decided(refusal);
    return check_picked_seats(context, event, request, &amendment->seats, options, NULL);
}

static Result draft(Context *context, Event *event, Amendment *amendment, OptionSet *options)
{
    const Request *request = amendment->request;
    const RegistrationRow *row = &amendment->registration->row;
    if (!state_is_live(row->state) || (amendment->seats.count && !state_takes_places(row->state)))
        return decided(describe_wrong_state(context, event, amendment->registration,
                                         state_is_live(row->state)
                                             ? "Seats cannot be picked while it waits."
                                             : "It has ended, and cannot be changed."));
    OptionSet *has = options_set(event, row->options);
    if (!options && amendment->seats.count)
        options = options_swap(context, event, has, seats_class_of(has),
                               runs_seat_class(event, amendment->seats.items[0]));
    RegistrationRow *next = &amendment->next;
    *next = *row;
    next->options = (options ? options : has)->json;
    next->quantity = request->quantity ? request->quantity : row->quantity;
    if (request->stated & FIELD(NEW_TOGETHER) && event->row.settings.seats)
        next->sits_apart = request->sits_apart;
    if (takes_places(request))
        next->wants = NULL;
    set_person(event, request, next);
    amendment->ask = (Ask){options ? options : has, next->quantity, has, row->quantity,
                           request_overrides(request, OVERRIDE_LINE)};
    return decided(NULL);
}

static Reply *check_user_is_given(const Event *event, const Amendment *amendment)
{
    const Ask *ask = &amendment->ask;
    if (amendment->next.user_key || request_overrides(amendment->request, OVERRIDE_USER_LIMIT))
        return NULL;
    EACH (const Option, option, ask->options->options)
        if (option->row.settings.max_per_user != NONE &&
            (ask->quantity > ask->has_quantity || !list_has(ask->has_options->options, option)))
            return reply_invalid(event, "user", "An option has max_per_user, so user is required.");
    return NULL;
}

static Result check_replaced_codes(Context *context, Event *event, Amendment *amendment)
{
    if (!amendment->request->rare->codes.count)
        return decided(NULL);
    if (amendment->next.state != STATE_CONFIRMED)
        amendment->next.codes = NULL;
    return check_and_remove_codes(context, event, amendment->request, &amendment->next,
                                  &amendment->replaced_codes);
}

/* Without the windows of the options that it gains, a change would get round them. */
static Reply *check_time(Context *context, Event *event, const Amendment *amendment)
{
    const Ask *ask = &amendment->ask;
    bool grows = ask->quantity > ask->has_quantity;
    bool ignores_times = request_overrides(amendment->request, OVERRIDE_WINDOW);
    Window window = {NONE, NONE};
    if (!ignores_times && grows)
        window = window_of(ask->options, window_of_event(event));
    else if (!ignores_times)
        window = window_of(
            options_gained(context, event, (OptionSet *)ask->options, ask->has_options), window);

    Reply *refusal = check_is_open(context, event, window);
    if (!refusal && grows && state_takes_places(amendment->next.state) &&
        lottery_is_undrawn(event) && !ask->ignores_line)
        refusal = reply_new(event, STATUS_NOT_OPEN, "No places are given out until the draw.");
    if (!refusal)
        refusal = check_not_closed(context, event, window);
    if (!refusal && !ignores_times &&
        time_has_come(event->row.settings.changes_until_ms, context->now_ms))
        refusal = reply_new(event, STATUS_CLOSED, "Registrations can no longer be changed.");
    if (!refusal && ask->quantity + amendment->replaced_codes > ask->has_quantity)
        refusal = check_pool_is_valid(context, event);
    return refusal;
}

/* Decides which seats `next` has, and gives the size of the block that must be found for it. */
static Result reseat(Context *context, Event *event, Amendment *amendment, int64_t *together)
{
    const RegistrationRow *row = &amendment->registration->row;
    const Ask *ask = &amendment->ask;
    bool keeps_class = seats_class_of(ask->options) == seats_class_of(ask->has_options);
    if (!event->row.settings.seats ||
        (keeps_class && !amendment->seats.count && ask->quantity <= ask->has_quantity))
        return decided(NULL);
    if (transition_need(context, event, amendment->registration))
        return needs_rows();
    if (keeps_class)
        seats_vacate(context, event, row->seq, numbers_parse(event->arena, row->seats));
    amendment->next.seats = numbers_text(event->arena, amendment->seats);
    *together = amendment->seats.count || amendment->next.sits_apart ? 0 : ask->quantity;
    return decided(check_seats_are_free(event, amendment->seats));
}

static Result check_places(Context *context, Event *event, Amendment *amendment)
{
    if (!state_takes_places(amendment->next.state))
        return decided(NULL);
    int64_t together = 0;
    Result result = reseat(context, event, amendment, &together);
    if (!check_passed(result))
        return result;
    Ask ask = amendment->ask;
    Room room = room_of(context, event, ask.ignores_line);
    if (amendment->replaced_codes && ask.quantity - ask.has_quantity + amendment->replaced_codes >
                                         room_in_event(&room, ask.options))
        return decided(describe_full(context, event, ask, (Shortage){true}));
    return decided(check_room(context, event, ask, together));
}

static bool may_wish(const Context *context, const Event *event, const Amendment *amendment)
{
    return amendment->request->wishes && !amendment->request->never_waits &&
           amendment->next.state == STATE_CONFIRMED && waitlist_is_open(context, event) &&
           !lottery_is_undrawn(event);
}

static Result wish(Context *context, Event *event, const Amendment *amendment)
{
    RegistrationRow next = amendment->registration->row;
    next.wants = amendment->next.options ? amendment->next.options : "[]";
    next.sits_apart = amendment->next.sits_apart;
    registration_take_turn(context, event, &next);
    if (transition_apply(context, event, amendment->registration, next, CODES_VOIDED) != DECIDED)
        return needs_rows();
    return describe_newcomer(context, event, amendment->registration);
}

static Result apply(Context *context, Event *event, const Amendment *amendment)
{
    const RegistrationRow *row = &amendment->registration->row;
    if (!text_equals(row->user_key, amendment->next.user_key))
        requests_write_mention(context, event, (MentionRow){row->user_key, row->name, NONE});
    if (transition_apply(context, event, amendment->registration, amendment->next, CODES_VOIDED) !=
        DECIDED)
        return needs_rows();
    return describe_registration(context, event, amendment->registration);
}

static Result change(Context *context, Event *event, const Request *request)
{
    Amendment amendment = {request};
    OptionSet *options;
    Result result = check_fields(context, event, &amendment, &options);
    if (check_passed(result))
        result = check_registration(context, event, request, &amendment.registration);
    if (check_passed(result))
        result = draft(context, event, &amendment, options);
    if (check_passed(result))
        result = decided(check_user_is_given(event, &amendment));
    if (check_passed(result))
        result = check_replaced_codes(context, event, &amendment);
    if (check_passed(result))
        result = decided(check_time(context, event, &amendment));
    if (check_passed(result))
        result = check_user_limits(context, event, request, &amendment.registration->row,
                                   &amendment.next);
    if (check_passed(result))
        result = check_places(context, event, &amendment);
    if (check_passed(result))
        return apply(context, event, &amendment);
    bool is_full = result.reply && result.reply->status == STATUS_FULL;
    return is_full && may_wish(context, event, &amendment) ? wish(context, event, &amendment)
                                                           : result;
}

const OpRules CHANGE_OP = {
    "change",
    OP_MAY_BE_STEP,
    FIELD(REGISTRATION) | CHANGING_FIELDS | FIELD(WISH) | FIELD(NEW_TOGETHER) | FIELD(ONLY_IF) |
        FIELD(OVERRIDE),
    FIELD(REGISTRATION),
    .complete = complete,
    .prefetch = prefetch,
    .decide = change,
    .replay = replay_registration,
    .takes_places = takes_places,
};
