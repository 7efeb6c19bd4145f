/* Ops that name a registration: the protocol's state table. */
#include "rules/ops.h"

#include "rules/ids.h"
#include "rules/registration.h"
#include "rules/report.h"
#include "rules/room.h"

typedef Reply *Action(Registration *registration, const Request *request);

static Reply *act_on_registration(Event *event, const Request *request, Action *action)
{
    Name *name = event_name(event, request->registration ? request->registration : request->id);
    if (!ids_has_registration(event, name))
        return NULL;
    if (!name->registration)
        return report_refusal(event, STATUS_UNKNOWN_REGISTRATION,
                              "This event has no such registration.");
    return action(name->registration, request);
}

static Reply *move(Registration *registration, State state, int64_t quantity)
{
    return registration_move(registration, state, quantity) ? report_registration(registration)
                                                            : NULL;
}

static Reply *revive(Registration *registration, const Request *request, int64_t quantity)
{
    Event *event = registration->event;
    if (!request->late)
        return report_refusal_of(registration, STATUS_EXPIRED, "The hold has expired.");
    if (!room_has_user(event, registration->user))
        return NULL;
    if (quantity > room_for_user(event, registration->user))
        return report_refusal_of(registration, STATUS_EXPIRED,
                                 "The hold has expired, and the user has since reached the limit.");
    if (quantity > room_for(event, registration->options))
        return report_refusal_of(registration, STATUS_EXPIRED,
                                 "The hold has expired, and its places have gone.");
    return move(registration, STATE_CONFIRMED, quantity);
}

static Reply *confirm(Registration *registration, const Request *request)
{
    Event *event = registration->event;
    State state = registration->state;
    int64_t quantity = request->quantity ? request->quantity : registration->quantity;
    if (state == STATE_CONFIRMED && quantity == registration->quantity)
        return report_registration(registration);
    if (state == STATE_CONFIRMED)
        return report_wrong_state(registration, "It is already confirmed, with another quantity.");
    if (state != STATE_HELD && state != STATE_EXPIRED)
        return report_wrong_state(registration, "Only a hold can be confirmed.");
    if (quantity > registration->quantity)
        return report_refusal_of(registration, STATUS_TOO_MANY,
                                 "That is more than the registration has.");
    if (state == STATE_EXPIRED)
        return revive(registration, request, quantity);
    if (event->terms.codes && event->counts.tally.confirmed + quantity > event->terms.capacity)
        return report_refusal_of(registration, STATUS_FULL,
                                 "The codes for this hold were deleted from the database.");
    return move(registration, STATE_CONFIRMED, quantity);
}

static Reply *extend(Registration *registration, const Request *request)
{
    if (registration->state == STATE_EXPIRED)
        return report_refusal_of(registration, STATUS_EXPIRED, "The hold has expired.");
    if (registration->state != STATE_HELD)
        return report_wrong_state(registration, "Only a hold can be extended.");
    registration_hold_for(registration, request->seconds ? request->seconds
                                                         : registration->event->terms.hold_seconds);
    return report_registration(registration);
}

static Reply *release(Registration *registration, const Request *request)
{
    (void)request;
    if (registration->state == STATE_CONFIRMED)
        return report_wrong_state(registration, "A sale is not released: use cancel.");
    return move(registration, STATE_CANCELLED, registration->quantity);
}

static Reply *cancel(Registration *registration, const Request *request)
{
    if (!request->keep || registration->state == STATE_CANCELLED)
        return move(registration, STATE_CANCELLED, registration->quantity);
    return move(registration, registration->state, MIN_OF(registration->quantity, request->keep));
}

static Reply *look(Registration *registration, const Request *request)
{
    (void)request;
    return report_registration(registration);
}

Reply *op_confirm(Event *event, const Request *request)
{
    return act_on_registration(event, request, confirm);
}

Reply *op_extend(Event *event, const Request *request)
{
    return act_on_registration(event, request, extend);
}

Reply *op_release(Event *event, const Request *request)
{
    return act_on_registration(event, request, release);
}

Reply *op_cancel(Event *event, const Request *request)
{
    return act_on_registration(event, request, cancel);
}

Reply *op_get_registration(Event *event, const Request *request)
{
    return act_on_registration(event, request, look);
}
