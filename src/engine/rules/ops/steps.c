#include "rules/ops/steps.h"

Result steps_decide(Context *context, Event **events, const Request *request)
{
    const OpRules *op = request->rules;
    if (op_has_steps(op))
        return op->decide_steps(context, events, request);
    context->cause.name = op->name;
    return op->decide(context, events[request->leaf_index], request);
}

Result steps_try(Context *context, Event **events, const Request *request)
{
    size_t mark = journal_mark(&context->journal);
    Result result = steps_decide(context, events, request);
    if (result.outcome != DECIDED || reply_is_refusal(result.reply))
        journal_undo_to(&context->journal, mark);
    return result;
}

Reply *steps_reply(Event **events, const Request *request, Status status, const char *message)
{
    Reply *reply = reply_new(events[request->leaf_index], status, message);
    reply->event = request->event;
    return reply;
}

Result steps_refuse(const Request *step, Reply *refusal)
{
    refusal->step = step->number;
    return decided(refusal);
}

void steps_add_reply(Context *context, const Request *request, Reply *whole, const Request *step,
                     Reply *reply)
{
    if (request->rules->flags & OP_CHOOSES_STEPS)
        reply->step = step->number;
    list_append(&whole->steps, &context->arena, reply);
}

/* In a fingerprint, a step that has steps stands between parentheses, which are no field's tag. */
/* NOLINTNEXTLINE(misc-no-recursion): a request has at most MAX_LEVELS. */
void steps_add_meaning(Buffer *meaning, const Request *request, const bool *is_case_sensitive)
{
    const OpRules *op = request->rules;
    if (!op_has_steps(op)) {
        fields_add_meaning(meaning, request, op->name, is_case_sensitive[request->leaf_index]);
        return;
    }
    if (request->depth) {
        buffer_add_char(meaning, '(');
        buffer_add_bytes(meaning, op->fingerprint_tag, strlen(op->fingerprint_tag) + 1);
    }
    if (request->quantity)
        buffer_add_number(meaning, request->quantity);
    EACH (const Request, step, request->steps)
        steps_add_meaning(meaning, step, is_case_sensitive);
    if (request->depth)
        buffer_add_char(meaning, ')');
}
