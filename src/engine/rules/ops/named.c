#include "rules/ops/named.h"

#include "base/text.h"
#include "rules/kinds/kind.h"
#include "rules/line/lanes.h"
#include "rules/places/transition.h"

static Result find(Context *context, Event *event, const Request *request,
                   Registration **registration)
{
    if (registrations_need(context, event, request_registration(request)))
        return needs_rows();
    *registration = registrations_find(event, request_registration(request));
    return *registration
               ? passed()
               : refuse(event, STATUS_UNKNOWN_REGISTRATION, "This event has no such registration.");
}

static bool has_exactly(Event *event, const RegistrationRow *row, List names)
{
    List options = options_set(event, row->options)->options;
    if (options.count != names.count)
        return false;
    EACH (const Option, option, options)
        if (strcmp(option->row.name, names.items[option_index]) != 0)
            return false;
    return true;
}

/* NULL if it holds. */
static const char *why_guard_fails(Event *event, const OnlyIf *only_if, const RegistrationRow *row)
{
    if (only_if->states && !(only_if->states >> row->state & 1))
        return "Its state is not one that only_if allows.";
    if (only_if->user.spelling && !text_equals(event_key(event, only_if->user), row->user_key))
        return "Its user is not the one in only_if.";
    if (only_if->quantity && only_if->quantity != row->quantity)
        return "Its quantity is not the one in only_if.";
    if (only_if->stated & CONDITION(REDEEMED) && only_if->redeemed != row->redeemed)
        return "The number of its redeemed places is not the one in only_if.";
    if (only_if->stated & CONDITION(OPTIONS) && !has_exactly(event, row, only_if->options))
        return "Its options are not those in only_if.";
    return NULL;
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
    const char *failure = why_guard_fails(event, &request->rare->only_if, &(*registration)->row);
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
    const Registration *registration = registrations_find(event, request_registration(request));
    if (!registration) {
        if (request->registration)
            registrations_need(context, event, request->registration);
        return;
    }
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
