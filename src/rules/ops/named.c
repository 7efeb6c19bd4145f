#include "rules/ops/named.h"

#include "base/text.h"
#include "rules/kinds/kind.h"
#include "rules/parts/lanes.h"
#include "rules/parts/transition.h"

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

/* NULL if it holds. */
static const char *why_guard_fails(const Event *event, const OnlyIf *only_if,
                                   const RegistrationRow *row)
{
    if (only_if->states && !(only_if->states >> row->state & 1))
        return "Its state is not one that only_if allows.";
    if (only_if->user.spelling && !text_equals(event_key(event, only_if->user), row->user_key))
        return "Its user is not the one in only_if.";
    return NULL;
}

Result named_find(Context *context, Event *event, const Request *request,
                  Registration **registration)
{
    PASS_OR_RETURN(find(context, event, request, registration));
    const char *failure = why_guard_fails(event, &request->rare->only_if, &(*registration)->row);
    return failure ? describe_wrong_state(context, event, *registration, failure) : passed();
}

static bool leaves_line(const Request *request)
{
    return request->op == OP_RELEASE || request->op == OP_ADMIT ||
           (request->op == OP_CANCEL && !request->keep);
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
    if (leaves_line(request))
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
