#include "rules/ops/named.h"

#include "base/text.h"
#include "rules/kinds/kind.h"
#include "rules/line/lanes.h"
#include "rules/ops/only_if.h"
#include "rules/places/tickets.h"
#include "rules/places/transition.h"

/* NULL if the leaf is not about a registration. */
static const char *name_of(const Request *leaf)
{
    return op_may_register(leaf) ? leaf->id : leaf->registration;
}

Registration *named_registration(Event *event, const Request *leaf)
{
    if (leaf->rare->ticket.spelling)
        return tickets_find(event, leaf->rare->ticket.spelling);
    return name_of(leaf) ? registrations_find(event, name_of(leaf)) : NULL;
}

bool named_need(Context *context, Event *event, const Request *leaf)
{
    if (leaf->rare->ticket.spelling)
        return tickets_need(context, event, leaf->rare->ticket.spelling);
    return name_of(leaf) && registrations_need(context, event, name_of(leaf));
}

/* Letter case is no part of a ticket's meaning, even in an event that is case-sensitive. */
Fault named_complete_ticket(Request *request)
{
    if (!request->rare->ticket.spelling)
        return no_fault();
    Spelled *ticket = (Spelled *)&request->rare->ticket;
    ticket->spelling = ticket->folded;
    return request->registration ? (Fault){"ticket", "cannot go with registration"} : no_fault();
}

bool named_is_by_void_ticket(Event *event, const Request *leaf)
{
    return leaf->rare->ticket.spelling && tickets_is_void(event, leaf->rare->ticket.spelling);
}

static Result find(Context *context, Event *event, const Request *request,
                   Registration **registration)
{
    if (named_need(context, event, request))
        return needs_rows();
    *registration = named_registration(event, request);
    return *registration
               ? passed()
               : refuse(event, STATUS_UNKNOWN_REGISTRATION, "This event has no such registration.");
}

/* Every part of a confirmed order is confirmed, unless it has been cancelled since. */
static bool is_for_its_order_to_do(const Request *request, const RegistrationRow *row)
{
    return row->order && row->state != STATE_CONFIRMED &&
           (request->op == OP_CONFIRM || request->op == OP_EXTEND || request->op == OP_CHANGE);
}

Result named_find(Context *context, Event *event, const Request *request,
                  Registration **registration)
{
    PASS_OR_RETURN(find(context, event, request, registration));
    REQUIRE(*registration);
    if (named_is_by_void_ticket(event, request))
        return refuse(event, STATUS_VOID, "This ticket has been replaced by another.");
    const char *failure =
        only_if_find_failure(event, &request->rare->only_if, &(*registration)->row);
    if (!failure && is_for_its_order_to_do(request, &(*registration)->row))
        failure = "It is a part of an order: use set_order or confirm_order.";
    return failure ? describe_wrong_state(context, event, *registration, failure) : passed();
}

static bool leaves_line(const Request *request, const RegistrationRow *row)
{
    bool keeps_some = request->keep || (request->quantity && request->quantity < row->quantity);
    return request->op == OP_RELEASE || request->op == OP_ADMIT ||
           (request->op == OP_CANCEL && !keeps_some);
}

void named_prefetch(Context *context, Event *event, const Request *request)
{
    const Registration *registration = named_registration(event, request);
    if (!registration) {
        if (request_names_registration(request))
            named_need(context, event, request);
        return;
    }
    if (request->op == OP_CANCEL)
        transition_need_for_cancelling(context, event, &registration->row);
    else
        kind_need_items(context, event, &registration->row);
    if (!registration_is_in_line(&registration->row))
        return;
    if (leaves_line(request, &registration->row))
        lanes_prefetch_after(context, event, registration);
    else
        lanes_need_position(context, event, registration, &(int64_t){0});
}

Result named_describe(Context *context, Event *event, const Request *request)
{
    Registration *registration;
    PASS_OR_RETURN(find(context, event, request, &registration));
    return describe_registration(context, event, registration);
}

Result named_update(Context *context, Event *event, Registration *registration,
                    RegistrationRow next, unsigned transition_flags)
{
    if (transition_apply(context, event, registration, next, transition_flags) != DECIDED)
        return needs_rows();
    return describe_registration(context, event, registration);
}
