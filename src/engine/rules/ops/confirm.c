/* What keeps a hold's places, or takes ended ones anew: confirm and extend. */
#include "rules/ops/named.h"
#include "rules/places/grant.h"
#include "rules/places/holds.h"
#include "rules/places/tickets.h"
#include "rules/places/user_limits.h"
#include "rules/places/users.h"

static Fault complete_confirm(Request *request)
{
    return request->rare->revives && request->never_late
               ? (Fault){"revive", "cannot go with \"late\":false"}
               : no_fault();
}

static void prefetch_confirm(Context *context, Event *event, const Request *request)
{
    named_prefetch(context, event, request);
    const Registration *hold = registrations_find(event, request->registration);
    if (hold && hold->row.state != STATE_CONFIRMED &&
        (request->rare->revives || holds_are_over(context, event, hold->row.expires_ms)))
        users_need(context, event, hold->row.user_key);
}

static Result refuse_expired(Context *context, const Event *event, const Registration *hold,
                             const char *message)
{
    return describe_refusal(context, event, hold, STATUS_EXPIRED, message);
}

static Result refuse_late(Context *context, const Event *event, const Registration *ended,
                          const char *cause)
{
    const char *ending =
        ended->row.state == STATE_EXPIRED ? "The hold has expired" : "The sale was cancelled";
    return refuse_expired(context, event, ended,
                          arena_format(event->arena, "%s, and %s.", ending, cause));
}

/* An expired hold or a cancelled sale must fit as a new request would, though the sale may have
 * closed. Whatever stands in its way, the reply is `expired`. */
static Result confirm_late(Context *context, Event *event, Grant *grant)
{
    const Registration *ended = grant->registration;
    if (event->row.cancelled)
        return refuse_late(context, event, ended, "the event has been cancelled");
    Result result = user_limits_check(context, event, &ended->row, &grant->next, grant->waivers);
    if (result.outcome == DECIDED)
        return refuse_late(context, event, ended, "the user has since reached the limit");
    if (result.outcome == PASSED)
        result = options_check(event, options_set(event, ended->row.options));
    if (result.outcome == PASSED)
        result = grant_places(context, event, grant);
    if (result.outcome == DECIDED)
        return refuse_late(context, event, ended, "its places have gone");
    return result;
}

/* NULL if `revive` may go with this registration. */
static const char *why_not_revivable(const Event *event, const RegistrationRow *row)
{
    if (row->state != STATE_CONFIRMED && !row->was_sold)
        return "Only what was once confirmed can be revived.";
    if (row->was_erased)
        return "Its user was erased, so it cannot be revived.";
    if (event->kind->voids_items)
        return "A sale of codes cannot be revived.";
    return row->order ? "A part of an order cannot be revived." : NULL;
}

static Result check_confirmable(Context *context, Event *event, const Request *request,
                                const Registration *hold)
{
    const RegistrationRow *row = &hold->row;
    if (request->rare->revives && why_not_revivable(event, row))
        return describe_wrong_state(context, event, hold, why_not_revivable(event, row));
    if (row->state == STATE_CONFIRMED && request->quantity && request->quantity != row->quantity)
        return describe_wrong_state(context, event, hold,
                                    "It is already confirmed, with another quantity.");
    if (row->state == STATE_CONFIRMED)
        return describe_registration(context, event, hold);
    if (row->state != STATE_HELD && row->state != STATE_EXPIRED && !request->rare->revives)
        return describe_wrong_state(context, event, hold, "Only a hold can be confirmed.");
    if (request->quantity > row->quantity)
        return describe_refusal(context, event, hold, STATUS_TOO_MANY,
                                "That is more than the registration has.");
    if (row->state == STATE_EXPIRED && request->never_late)
        return refuse_expired(context, event, hold, "The hold has expired.");
    return passed();
}

static Result confirm(Context *context, Event *event, const Request *request)
{
    Registration *hold;
    PASS_OR_RETURN(named_find(context, event, request, &hold));
    PASS_OR_RETURN(check_confirmable(context, event, request, hold));

    bool is_late = hold->row.state != STATE_HELD;
    Grant grant = {hold, hold->row,
                   is_late ? request->overrides | WAIVE_WINDOW : WAIVE_TIMES_AND_LIMITS};
    grant.next.state = STATE_CONFIRMED;
    if (request->quantity)
        grant.next.quantity = request->quantity;
    if (request->rare->revives)
        tickets_renew(context, event, &grant.next);
    PASS_OR_RETURN((is_late ? confirm_late : grant_places)(context, event, &grant));
    return describe_registration(context, event, hold);
}

static Result extend(Context *context, Event *event, const Request *request)
{
    Registration *hold;
    PASS_OR_RETURN(named_find(context, event, request, &hold));
    RegistrationRow next = hold->row;
    if (next.state == STATE_EXPIRED)
        return refuse_expired(context, event, hold, "The hold has expired.");
    if (next.state != STATE_HELD)
        return describe_wrong_state(context, event, hold, "Only a hold can be extended.");
    registration_give_places(context, &next, event_hold_seconds(event, request));
    return named_update(context, event, hold, next, 0);
}

const OpRules CONFIRM_OP = {
    "confirm",
    OP_MAY_BE_STEP,
    NAMING_FIELDS | FIELD(QUANTITY) | FIELD(LATE) | FIELD(REVIVE) | FIELD(OVERRIDE),
    FIELD(REGISTRATION),
    .complete = complete_confirm,
    .prefetch = prefetch_confirm,
    .decide = confirm,
    .replay = named_describe,
    .takes_places = always_takes_places,
};

const OpRules EXTEND_OP = {
    "extend",
    OP_MAY_BE_STEP,
    NAMING_FIELDS | FIELD(SECONDS),
    FIELD(REGISTRATION),
    .prefetch = named_prefetch,
    .decide = extend,
    .replay = named_describe,
};
