#include "rules/operations/cancellation.h"

#include "rules/places/describe.h"
#include "rules/places/transition.h"

static bool need_for_registration(Context *context, Event *event, void *registration)
{
    return transition_need_for_cancelling(context, event, &((Registration *)registration)->row);
}

static Outcome cancel(Context *context, Event *event, OperationRow *operation, void *item)
{
    Registration *registration = item;
    if (transition_to(context, event, registration, STATE_CANCELLED) != DECIDED ||
        describe_in_notice(context, event, registration, "cancelled") != DECIDED)
        return NEEDS_ROWS;
    operation->done_to = registration->row.seq;
    return DECIDED;
}

static const Stage STAGES[] = {
    {NEED_LIVE_REGISTRATIONS, .receive = registrations_receive_into_list, need_for_registration,
     cancel, .searches = true},
};

const OperationKind CANCELLATION = {"cancel_event", 0, STAGES, COUNT_OF(STAGES)};
