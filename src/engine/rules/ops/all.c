/* Steps that take effect together or not at all. */
#include "rules/ops/steps.h"

/* The refusal of a top-level `all` lists every refused step, so each step is tried. A nested `all`
 * has no such list, and stops at its first refusal. The steps behind one that needs rows are tried
 * too, so that they all ask for their rows in one round. */
static Result keep_all(Context *context, Event **events, const Request *request)
{
    Reply *whole = steps_reply(events, request, STATUS_OK, NULL);
    Result refusal = passed();
    bool lacks_rows = false;
    EACH (const Request, step, request->steps) {
        Result result = steps_try(context, events, step);
        lacks_rows |= result.outcome != DECIDED;
        if (lacks_rows)
            continue;
        if (!reply_is_refusal(result.reply)) {
            steps_add_reply(context, request, whole, step, result.reply);
            continue;
        }
        if (!refusal.reply)
            refusal = steps_refuse(step, result.reply);
        if (request->depth)
            return refusal;
        numbers_append(&refusal.reply->refused_steps, &context->arena, step->number);
    }
    if (lacks_rows)
        return needs_rows();
    return refusal.reply ? refusal : decided(whole);
}

const OpRules ALL_OP = {
    "all",
    OP_MAY_BE_STEP,
    .fields = FIELD(STEPS),
    .required = FIELD(STEPS),
    .decide_steps = keep_all,
    .fingerprint_tag = "a1",
};
