/* Giving places back: cancel and release. */
#include "rules/changes.h"
#include "rules/kinds/kinds.h"
#include "rules/ops/named.h"
#include "rules/places/stock.h"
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

/* A cancel with `quantity` gives more back each time that it succeeds. So it is refused unless it
 * can give back all of that quantity. */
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

/* How many of the places that it gives back are redeemed. The unused ones go first. */
static int64_t count_used(const Event *event, const RegistrationRow *row, int64_t given_back)
{
    if (event->kind->voids_items)
        return 0;
    return MAX_OF(registration_used_places(row) - (row->quantity - given_back), 0);
}

/* The limits fall before the places are given back, so the feed never shows them as available. */
static Result write_off(Context *context, Event *event, Registration *registration,
                        RegistrationRow next, int64_t count)
{
    const RegistrationRow was = registration->row;
    int64_t capacity = event->row.settings.capacity;
    bool is_limited =
        stock_add_to_limits(context, event, options_set(event, was.options)->options, -count);
    if (transition_apply(context, event, registration, next, 0) != DECIDED)
        return needs_rows();

    if (event->kind->withdraw)
        event->kind->withdraw(context, event, &was, &registration->row, count);
    else if (is_limited)
        stock_record_supply(context, event, NULL,
                            capacity == NONE ? -count : event->row.settings.capacity - capacity);
    if (is_limited)
        changes_add(context, event, CHANGE_EVENT);
    return describe_registration(context, event, registration);
}

static Result cancel_used(Context *context, Event *event, const Request *request,
                          Registration *registration, RegistrationRow next, int64_t used)
{
    if (!(request->stated & FIELD(RETURNED)))
        return describe_refusal(
            context, event, registration, STATUS_ALREADY_REDEEMED,
            "That would give back places that were used: say in returned whether they came back.");
    next.redeemed = registration_used_places(&registration->row) - used;
    if (!next.redeemed)
        next.redeemed_ms = 0;
    return request->rare->is_returned ? named_update(context, event, registration, next, 0)
                                      : write_off(context, event, registration, next, used);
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
    int64_t used = count_used(event, &registration->row, given_back);
    if (used)
        return cancel_used(context, event, request, registration, next, used);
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
    NAMING_FIELDS | FIELD(QUANTITY) | FIELD(KEEP) | FIELD(CODES) | FIELD(REUSE) | FIELD(SEATS) |
        FIELD(RETURNED),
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
