/* The first step that fits, or a quantity that is split among the steps. */
#include "rules/kinds/kind.h"
#include "rules/ops/steps.h"

#define FIELDS_OF_THE_SPLIT (FIELD(QUANTITY) | FIELD(MIN_QUANTITY) | FIELD(CODE) | FIELD(SEATS))

/* A step of a split asks for as many as fit, from one to the whole quantity. */
static Fault complete_step(const Request *request, Request *step)
{
    if (!request->quantity)
        return no_fault();
    if (step->op != OP_REGISTER && step->op != OP_HOLD)
        return (Fault){"op", "must be register or hold in an any that has quantity"};
    if (step->stated & FIELDS_OF_THE_SPLIT)
        return (Fault){FIELDS[fields_first(step->stated & FIELDS_OF_THE_SPLIT)].name,
                       "cannot be in a step of an any that has quantity"};
    step->quantity = request->quantity;
    step->min_quantity = 1;
    return no_fault();
}

static Result keep_first(Context *context, Event **events, const Request *request)
{
    Result first_refusal = passed();
    EACH (const Request, step, request->steps) {
        Result result = steps_try(context, events, step);
        if (result.outcome != DECIDED)
            return result;
        if (result.reply->status == STATUS_INVALID)
            return steps_refuse(step, result.reply);
        if (!reply_is_refusal(result.reply)) {
            Reply *whole = steps_reply(events, request, STATUS_OK, NULL);
            steps_add_reply(context, request, whole, step, result.reply);
            return decided(whole);
        }
        if (!first_refusal.reply)
            first_refusal = steps_refuse(step, result.reply);
    }
    return first_refusal;
}

static Result take_share(Context *context, Event **events, const Request *step, int64_t lacking)
{
    Request share = *step;
    share.quantity = MIN_OF(lacking, events[step->leaf_index]->kind->most_quantity);
    return steps_try(context, events, &share);
}

/* The step at `index` needs rows. Those that will likely follow it ask for theirs in this round. */
static Result ask_ahead(Context *context, Event **events, const Request *request, uint32_t index,
                        int64_t lacking)
{
    for (uint32_t i = index; lacking && i < request->steps.count; i++) {
        const Request *step = request->steps.items[i];
        int64_t share = kind_likely_share(events[step->leaf_index], lacking);
        take_share(context, events, step, lacking);
        lacking -= share;
    }
    return needs_rows();
}

static Result split(Context *context, Event **events, const Request *request)
{
    Reply *whole = steps_reply(events, request, STATUS_OK, NULL);
    int64_t lacking = request->quantity;
    EACH (const Request, step, request->steps) {
        Result result = take_share(context, events, step, lacking);
        if (result.outcome != DECIDED)
            return ask_ahead(context, events, request, step_index, lacking);
        if (result.reply->status == STATUS_INVALID)
            return steps_refuse(step, result.reply);
        if (reply_is_refusal(result.reply))
            continue;
        steps_add_reply(context, request, whole, step, result.reply);
        lacking -= result.reply->registration_view->quantity;
        if (!lacking)
            return decided(whole);
    }
    Reply *refusal = steps_reply(events, request, STATUS_FULL,
                                 "There are not enough places in all of these together.");
    reply_add_number(refusal, &context->arena, "room", request->quantity - lacking);
    return decided(refusal);
}

static Result choose(Context *context, Event **events, const Request *request)
{
    return (request->quantity ? split : keep_first)(context, events, request);
}

const OpRules ANY_OP = {
    "any",
    OP_MAY_BE_STEP | OP_CHOOSES_STEPS,
    .fields = FIELD(STEPS) | FIELD(QUANTITY),
    .required = FIELD(STEPS),
    .decide_steps = choose,
    .complete_step = complete_step,
    .fingerprint_tag = "y1",
};
