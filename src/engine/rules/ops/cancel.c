/* Giving places back: cancel and release. */
#include "rules/kinds/kinds.h"
#include "rules/ops/named.h"
#include "rules/places/transition.h"

static Fault complete_cancel(Request *request)
{
    if (request->quantity &&
        (request->keep || request->rare->codes.count || request->rare->seats.count))
        return (Fault){"quantity", "cannot go with keep, codes or seats"};
    if (request->rare->seats.count && (request->keep || request->rare->codes.count))
        return (Fault){"seats", "cannot go with keep or codes"};
    if (request->keep && request->rare->codes.count)
        return (Fault){"codes", "cannot go with keep"};
    return no_fault();
}

/* A cancel by an amount is not harmless twice, so it never succeeds without giving that many back.
 */
static Result check_amount(Context *context, const Event *event, const Registration *registration,
                           int64_t amount)
{
    if (amount && !state_is_live(registration->row.state))
        return describe_wrong_state(context, event, registration,
                                    "It has ended, and has no places to give back.");
    if (amount > registration->row.quantity)
        return describe_refusal(context, event, registration, STATUS_TOO_MANY,
                                "That is more than the registration has.");
    return passed();
}

static Result cancel(Context *context, Event *event, const Request *request)
{
    Registration *registration;
    PASS_OR_RETURN(named_find(context, event, request, &registration));
    PASS_OR_RETURN(check_amount(context, event, registration, request->quantity));
    RegistrationRow next = registration->row;
    int64_t given_back =
        request->quantity ? request->quantity : MAX_OF(next.quantity - request->keep, 0);
    PASS_OR_RETURN(kinds_give_up(context, event, request, &next, &given_back));
    if (given_back == next.quantity)
        next.state = STATE_CANCELLED;
    else if (next.state != STATE_CANCELLED)
        next.quantity -= given_back;
    return named_update(context, event, registration, next,
                        request->rare->reuses ? TRANSITION_REUSES : 0);
}

static Result release(Context *context, Event *event, const Request *request)
{
    Registration *registration;
    PASS_OR_RETURN(named_find(context, event, request, &registration));
    RegistrationRow next = registration->row;
    if (next.state == STATE_CONFIRMED)
        return describe_wrong_state(context, event, registration,
                                    "A sale is not released: use cancel.");
    next.state = STATE_CANCELLED;
    return named_update(context, event, registration, next, 0);
}

const OpRules CANCEL_OP = {
    "cancel",
    OP_MAY_BE_STEP,
    NAMING_FIELDS | FIELD(QUANTITY) | FIELD(KEEP) | FIELD(CODES) | FIELD(REUSE) | FIELD(SEATS),
    FIELD(REGISTRATION),
    .complete = complete_cancel,
    .prefetch = named_prefetch,
    .decide = cancel,
    .replay = named_describe,
};

const OpRules RELEASE_OP = {
    "release",
    OP_MAY_BE_STEP,
    NAMING_FIELDS,
    FIELD(REGISTRATION),
    .prefetch = named_prefetch,
    .decide = release,
    .replay = named_describe,
};
