/* The end of things: cancelling or deleting an event, and erasing a user. */
#include "rules/changes.h"
#include "rules/ids/deletion.h"
#include "rules/operations/operation.h"
#include "rules/ops/op.h"

static Result cancel_event(Context *context, Event *event, const Request *request)
{
    if (!event->row.cancelled) {
        event->row.cancelled = true;
        changes_add(context, event, CHANGE_EVENT);
    }
    operation_begin(context, event, (OperationRow){.cancels = CANCELS_ALL});
    return say_ok(context, event, request);
}

static Fault complete_erase(Request *request)
{
    if (request->rare->cancels && request->rare->withdraws)
        return (Fault){"withdraw", "keeps confirmed registrations, so it cannot go with cancel"};
    return no_fault();
}

static Result erase(Context *context, Event *event, const Request *request)
{
    /* Stored fingerprints date from when `withdraw` was false by default. */
    bool withdraws = request->rare->withdraws || !(request->stated & FIELD(WITHDRAW));
    Cancels cancels = request->rare->cancels ? CANCELS_ALL
                      : withdraws            ? CANCELS_UNCONFIRMED
                                             : CANCELS_NONE;
    operation_begin(
        context, event,
        (OperationRow){.user_key = event_key(event, request->user), .cancels = cancels});
    return say_ok(context, event, request);
}

static Result delete_event(Context *context, Event *event, const Request *request)
{
    const EventRow *row = &event->row;
    if ((tally_has_registrations(row->tally) || row->waiting || row->entered) &&
        !request->rare->forces)
        return refuse(event, STATUS_IN_USE,
                      "It has live registrations: cancel the event, or use force.");
    changes_add(context, event, CHANGE_EVENT);
    deletion_start(context, event);
    return say_ok(context, event, request);
}

const OpRules CANCEL_EVENT_OP = {
    "cancel_event",
    OP_IS_LONG,
    .decide = cancel_event,
    .replay = replay_event,
};

const OpRules ERASE_OP = {
    "erase",
    OP_IS_LONG,
    FIELD(USER) | FIELD(CANCEL) | FIELD(WITHDRAW),
    FIELD(USER),
    .complete = complete_erase,
    .decide = erase,
    .replay = say_ok,
};

const OpRules DELETE_EVENT_OP = {
    "delete_event",
    .fields = FIELD(FORCE),
    .decide = delete_event,
    .replay = say_ok,
};
