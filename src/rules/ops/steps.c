#include "rules/ops/steps.h"

Result steps_decide(Context *context, Event **events, const Request *request)
{
    const OpRules *op = request->rules;
    if (op_has_steps(op))
        return op->decide_steps(context, events, request);
    context->cause.name = op->name;
    return op->decide(context, events[request->leaf_index], request);
}

Result steps_replay(Context *context, Event **events, const Request *request)
{
    const OpRules *op = request->rules;
    return op_has_steps(op) ? op->replay_steps(context, events, request)
                            : op->replay(context, events[request->leaf_index], request);
}

Reply *steps_reply(Event **events, const Request *request, Status status, const char *message)
{
    Reply *reply = reply_new(events[request->leaf_index], status, message);
    reply->event = request->event;
    return reply;
}

Result steps_note_lapse(Context *context, Event **events, const Request *step, Reply *reply)
{
    Event *event = events[step->leaf_index];
    if (!step->rules->takes_places || !step->rules->takes_places(step))
        return passed();
    if (registrations_need(context, event, request_registration(step)))
        return needs_rows();
    const Registration *registration = registrations_find(event, request_registration(step));
    if (registration && !state_is_live(registration->row.state))
        reply->lapsed |= UINT64_C(1) << (step->number - 1);
    return passed();
}
