/* Ops that move a registration from one state to another: the protocol's state table. */
#include "rules/ops/checks.h"
#include "rules/parts/lottery.h"
#include "rules/parts/transition.h"
#include "rules/kinds/seats/seats.h"
#include "rules/parts/users.h"
#include "rules/parts/waitlist.h"

typedef Result Action(Context *context, Event *event, const Request *request,
                      Registration *registration);

static Result act(Context *context, Event *event, const Request *request, Action *action)
{
    Registration *registration;
    Result result = check_registration(context, event, request, &registration);
    return check_passed(result) ? action(context, event, request, registration) : result;
}

static Result move(Context *context, Event *event, Registration *registration, RegistrationRow next,
                   CodeFate fate)
{
    if (transition_apply(context, event, registration, next, fate) != DECIDED)
        return needs_rows();
    return describe_registration(context, event, registration);
}

static void prefetch(Context *context, Event *event, const Request *request)
{
    prefetch_registration(context, event, request, request->registration);
}

/* The code that a hold was made for, if that is among the places being confirmed. */
static const Code *own_code(Event *event, const RegistrationRow *hold)
{
    return list_last(code_rows_listed(event, hold->codes));
}

static bool has_lost_its_choice(Context *context, Event *event, const RegistrationRow *next)
{
    const Code *code = own_code(event, next);
    Numbers seats = numbers_parse(event->arena, next->seats);
    seats.count = (uint32_t)MIN_OF(seats.count, next->quantity);
    if (code)
        return code->row.state != CODE_FREE || code_has_expired(context, code);
    return seats.count && (seats_unavailable(event, seats).count ||
                           runs_seat_class(event, seats.items[0]) !=
                               seats_class_of(options_set(event, next->options)));
}

/* Why an expired hold cannot become `next`, or NULL if it fits as a new request would. */
static const char *bar_to_reviving(Context *context, Event *event, const Request *request,
                                   const RegistrationRow *row, const RegistrationRow *next)
{
    Ask ask = {options_set(event, row->options), next->quantity,
               .ignores_line = request_overrides(request, OVERRIDE_LINE)};
    if (event->row.cancelled)
        return "The hold has expired, and the event has been cancelled.";
    if (find_excess(event, request, row, next).is_over)
        return "The hold has expired, and the user has since reached the limit.";
    Room room = room_of(context, event, ask.ignores_line);
    if (check_options(event, ask.options) || room_check(&room, ask).is_short ||
        (lottery_is_undrawn(event) && !ask.ignores_line) ||
        has_lost_its_choice(context, event, next))
        return "The hold has expired, and its places have gone.";
    return NULL;
}

static Result revive(Context *context, Event *event, const Request *request,
                     Registration *registration, RegistrationRow next)
{
    const char *bar = "The hold has expired.";
    if (!request->never_late) {
        bool needs_user = users_need(context, event, next.user_key);
        if (transition_need(context, event, registration) || needs_user)
            return needs_rows();
        bar = bar_to_reviving(context, event, request, &registration->row, &next);
    }
    if (bar)
        return decided(describe_refusal(context, event, registration, STATUS_EXPIRED, bar));
    if (request_overrides(request, OVERRIDE_LINE))
        SET(context, event->is_served, false);
    return move(context, event, registration, next, CODES_VOIDED);
}

/* A pool can shrink or expire under a live hold. */
static Result confirm_held(Context *context, Event *event, Registration *registration,
                           RegistrationRow next)
{
    if (transition_need(context, event, registration))
        return needs_rows();
    const Code *code = own_code(event, &next);
    if (event->row.settings.codes &&
        (codes_have_expired(context, event) ||
         next.quantity - (code != NULL) > codes_free_count(event) ||
         (code && (code->row.state != CODE_HELD || code_has_expired(context, code)))))
        return decided(describe_refusal(context, event, registration, STATUS_FULL,
                                        "No code is left for this hold."));
    return move(context, event, registration, next, CODES_VOIDED);
}

static Result confirm(Context *context, Event *event, const Request *request,
                      Registration *registration)
{
    const RegistrationRow *row = &registration->row;
    RegistrationRow next = *row;
    next.state = STATE_CONFIRMED;
    next.quantity = request->quantity ? request->quantity : row->quantity;
    if (row->state == STATE_CONFIRMED && next.quantity == row->quantity)
        return describe_registration(context, event, registration);
    if (row->state == STATE_CONFIRMED)
        return decided(describe_wrong_state(context, event, registration,
                                         "It is already confirmed, with another quantity."));
    if (row->state != STATE_HELD && row->state != STATE_EXPIRED)
        return decided(
            describe_wrong_state(context, event, registration, "Only a hold can be confirmed."));
    if (next.quantity > row->quantity)
        return decided(describe_refusal(context, event, registration, STATUS_TOO_MANY,
                                        "That is more than the registration has."));
    return row->state == STATE_HELD ? confirm_held(context, event, registration, next)
                                    : revive(context, event, request, registration, next);
}

static void prefetch_confirm(Context *context, Event *event, const Request *request)
{
    const Registration *hold =
        prefetch_registration(context, event, request, request->registration);
    if (!hold || hold->row.state == STATE_CONFIRMED)
        return;
    free_codes_prefetch(context, event, hold->row.quantity);
    if (hold->row.expires_ms <= context->now_ms)
        users_need(context, event, hold->row.user_key);
}

static Result extend(Context *context, Event *event, const Request *request,
                     Registration *registration)
{
    RegistrationRow next = registration->row;
    if (next.state == STATE_EXPIRED)
        return decided(describe_refusal(context, event, registration, STATUS_EXPIRED,
                                        "The hold has expired."));
    if (next.state != STATE_HELD)
        return decided(
            describe_wrong_state(context, event, registration, "Only a hold can be extended."));
    registration_give_places(context, &next,
                request->seconds ? request->seconds : event->row.settings.hold_seconds);
    return move(context, event, registration, next, CODES_VOIDED);
}

static Result release(Context *context, Event *event, const Request *request,
                      Registration *registration)
{
    (void)request;
    RegistrationRow next = registration->row;
    if (next.state == STATE_CONFIRMED)
        return decided(
            describe_wrong_state(context, event, registration, "A sale is not released: use cancel."));
    next.state = STATE_CANCELLED;
    return move(context, event, registration, next, CODES_VOIDED);
}

static Fault complete_cancel(Request *request)
{
    if (request->rare->seats.count && (request->keep || request->rare->codes.count))
        return (Fault){"seats", "cannot go with keep or codes"};
    if (request->keep && request->rare->codes.count)
        return (Fault){"codes", "cannot go with keep"};
    return no_fault();
}

static void prefetch_cancel(Context *context, Event *event, const Request *request)
{
    prefetch(context, event, request);
    code_rows_need_each(context, event, request->rare->codes);
    seats_need_names(context, event, request->rare->seats);
}

static Result remove_seats(Context *context, Event *event, const Request *request,
                           RegistrationRow *next, int64_t *count)
{
    Numbers given;
    Result result = check_seats_exist(context, event, request, &given);
    Numbers kept =
        numbers_parse(event->arena, state_takes_places(next->state) ? next->seats : NULL);
    for (uint32_t i = 0; check_passed(result) && i < given.count; i++)
        if (!numbers_remove(&kept, given.items[i]))
            return decided(
                reply_invalid(event, "seats", "The registration lacks one of these seats."));
    next->seats = numbers_text(event->arena, kept);
    *count = given.count;
    return result;
}

static Result cancel(Context *context, Event *event, const Request *request,
                     Registration *registration)
{
    RegistrationRow next = registration->row;
    int64_t given_back = request->keep ? MAX_OF(next.quantity - request->keep, 0) : next.quantity;
    Result result = decided(NULL);
    if (request->rare->codes.count)
        result = check_and_remove_codes(context, event, request, &next, &given_back);
    else if (request->rare->seats.count)
        result = remove_seats(context, event, request, &next, &given_back);
    if (!check_passed(result))
        return result;
    if (given_back == next.quantity)
        next.state = STATE_CANCELLED;
    else if (next.state != STATE_CANCELLED)
        next.quantity -= given_back;
    return move(context, event, registration, next,
                request->rare->reuses ? CODES_REUSED : CODES_VOIDED);
}

static Result admit(Context *context, Event *event, const Request *request,
                    Registration *registration)
{
    (void)request;
    const RegistrationRow *row = &registration->row;
    if (!registration_is_in_line(row) && row->state != STATE_ENTERED)
        return decided(describe_wrong_state(context, event, registration,
                                         "Only one who waits or has entered can be admitted."));
    Ask ask = waitlist_ask_of(event, row);
    ask.ignores_line = true;
    bool has_seats = waitlist_has_seats(context, event, ask, row->sits_apart);
    Reply *full = check_room(context, event, ask, has_seats ? 0 : row->quantity);
    if (full)
        return decided(full);
    if (waitlist_promote(context, event, registration) != DECIDED)
        return needs_rows();
    return describe_registration(context, event, registration);
}

static Result look(Context *context, Event *event, const Request *request,
                   Registration *registration)
{
    (void)request;
    return describe_registration(context, event, registration);
}

#define RULE(action)                                                                      \
    static Result decide_##action(Context *context, Event *event, const Request *request) \
    {                                                                                     \
        return act(context, event, request, action);                                      \
    }

RULE(confirm)
RULE(extend)
RULE(release)
RULE(cancel)
RULE(admit)
RULE(look)

#define NAMING_FIELDS (FIELD(REGISTRATION) | FIELD(ONLY_IF))

const OpRules CONFIRM_OP = {
    "confirm",
    OP_MAY_BE_STEP,
    NAMING_FIELDS | FIELD(QUANTITY) | FIELD(LATE) | FIELD(OVERRIDE),
    FIELD(REGISTRATION),
    .prefetch = prefetch_confirm,
    .decide = decide_confirm,
    .replay = replay_registration,
    .takes_places = always_takes_places,
};

const OpRules EXTEND_OP = {
    "extend",
    OP_MAY_BE_STEP,
    NAMING_FIELDS | FIELD(SECONDS),
    FIELD(REGISTRATION),
    .prefetch = prefetch,
    .decide = decide_extend,
    .replay = replay_registration,
};

const OpRules RELEASE_OP = {
    "release",
    OP_MAY_BE_STEP,
    NAMING_FIELDS,
    FIELD(REGISTRATION),
    .prefetch = prefetch,
    .decide = decide_release,
    .replay = replay_registration,
};

const OpRules CANCEL_OP = {
    "cancel",
    OP_MAY_BE_STEP,
    NAMING_FIELDS | FIELD(KEEP) | FIELD(CODES) | FIELD(REUSE) | FIELD(SEATS),
    FIELD(REGISTRATION),
    .complete = complete_cancel,
    .prefetch = prefetch_cancel,
    .decide = decide_cancel,
    .replay = replay_registration,
};

const OpRules ADMIT_OP = {
    "admit",
    OP_MAY_BE_STEP,
    NAMING_FIELDS,
    FIELD(REGISTRATION),
    .prefetch = prefetch,
    .decide = decide_admit,
    .replay = replay_registration,
    .takes_places = always_takes_places,
};

const OpRules GET_REGISTRATION_OP = {
    "get_registration",  OP_ONLY_READS,        NAMING_FIELDS,
    FIELD(REGISTRATION), .prefetch = prefetch, .decide = decide_look,
};
