#include "rules/ops/register.h"

#include "rules/kinds/kinds.h"
#include "rules/line/lottery.h"
#include "rules/line/waitlist.h"
#include "rules/ops/named.h"
#include "rules/places/grant.h"
#include "rules/places/user_limits.h"
#include "rules/places/users.h"

static Fault complete(Request *request)
{
    Fault fault = request_count_picks(request);
    if (fault.field)
        return fault;
    request->quantity = MAX_OF(request->quantity, 1);
    if (request->code.spelling && request->quantity > 1)
        return (Fault){"quantity", "must be 1 with a code"};
    if (request->min_quantity > request->quantity)
        return (Fault){"min_quantity", "is more than quantity"};
    if (request->min_quantity == request->quantity)
        request->min_quantity = 0;
    if (request->min_quantity && request->rare->seats.count)
        return (Fault){"min_quantity", "cannot go with seats, which are all or nothing"};
    return no_fault();
}

static void prefetch(Context *context, Event *event, const Request *request)
{
    users_need(context, event, event_key(event, request->user));
    named_prefetch(context, event, request);
}

static bool enters_lottery(const Context *context, const Event *event, const Request *request)
{
    return lottery_is_open(context, event) && !(request->overrides & OVERRIDE_LINE);
}

static Result check_user_is_given(const Context *context, Event *event, const Request *request,
                                  const RegistrationRow *next)
{
    if (next->user_key)
        return passed();
    if (event->row.settings.max_per_user != NONE && !(request->overrides & OVERRIDE_USER_LIMIT))
        return refuse_invalid(event, "user", "This event has max_per_user, so user is required.");
    PASS_OR_RETURN(user_limits_check_named(event, &(RegistrationRow){0}, next, request->overrides));
    return enters_lottery(context, event, request)
               ? refuse_invalid(event, "user", "A lottery entry needs a user.")
               : passed();
}

Result register_draft(Context *context, Event *event, const Request *request, Grant *grant)
{
    RegistrationRow *next = &grant->next;
    OptionSet *options = options_set_of(context, event, request->options);
    PASS_OR_RETURN(options_check(event, options));
    Result picking = kinds_pick(context, event, request, &grant->picks, &options);
    if (picking.outcome == NEEDS_ROWS || result_is(picking, STATUS_INVALID))
        return picking;
    next->options = options->json;
    next->quantity = request->min_quantity ? request->min_quantity : request->quantity;
    next->sits_apart = request->sits_apart && kind_has_blocks(event);
    grant->most_quantity = request->min_quantity ? request->quantity : 0;
    PASS_OR_RETURN(options_check_enough(event, options));
    PASS_OR_RETURN(check_user_is_given(context, event, request, next));
    PASS_OR_RETURN(kind_check_quantity(event, request->quantity));
    return picking; /* Its other refusals rank below `invalid`. */
}

static Result join_line(Context *context, Event *event, RegistrationRow next)
{
    Grant grant = {NULL, next, WAIVE_TIMES_AND_LIMITS};
    grant.next.state = STATE_WAITING;
    grant.next.expires_ms = NONE;
    PASS_OR_RETURN(grant_places(context, event, &grant));
    if (!context->is_dry_run)
        waitlist_note_newcomer(context, event, grant.registration);
    return describe_newcomer(context, event, grant.registration);
}

Result register_take_places(Context *context, Event *event, const Request *request)
{
    Grant grant = {NULL, registration_draft(context, event, request), request->overrides};
    PASS_OR_RETURN(register_draft(context, event, request, &grant));

    bool can_wait = !request->never_waits && !request->min_quantity && !grant.picks.items.count;
    if (can_wait && enters_lottery(context, event, request)) {
        grant.next.state = STATE_ENTERED;
        grant.next.priority = request->priority;
    } else {
        registration_give_places(context, &grant.next, event_hold_seconds(event, request));
    }

    Result result = grant_places(context, event, &grant);
    if (result_is(result, STATUS_FULL) && can_wait && waitlist_is_open(context, event))
        return join_line(context, event, grant.next);
    PASS_OR_RETURN(result);
    return describe_registration(context, event, grant.registration);
}

#define TAKING_FIELDS                                                                     \
    (FIELD(USER) | FIELD(QUANTITY) | FIELD(MIN_QUANTITY) | FIELD(OPTIONS) | FIELD(DATA) | \
     FIELD(WAIT) | FIELD(OVERRIDE) | FIELD(CODE) | FIELD(PRIORITY) | FIELD(SEATS) |       \
     FIELD(TOGETHER))

const OpRules REGISTER_OP = {
    "register",
    OP_MAY_BE_STEP | OP_MAY_REGISTER,
    TAKING_FIELDS,
    .complete = complete,
    .prefetch = prefetch,
    .decide = register_take_places,
    .replay = named_describe,
    .takes_places = always_takes_places,
};

const OpRules HOLD_OP = {
    "hold",
    OP_MAY_BE_STEP | OP_MAY_REGISTER,
    TAKING_FIELDS | FIELD(SECONDS),
    .complete = complete,
    .prefetch = prefetch,
    .decide = register_take_places,
    .replay = named_describe,
    .takes_places = always_takes_places,
};
