/* Steps that take effect together or not at all. */
#include "rules/ops/steps.h"

static Result decide(Context *context, Event **events, const Request *request)
{
    Reply *whole = steps_reply(events, request, STATUS_OK, NULL);
    EACH (const Request, step, request->steps) {
        Result result = steps_decide(context, events, step);
        if (result.outcome != DECIDED)
            return result;
        if (reply_is_refusal(result.reply)) {
            result.reply->step = step->number;
            return result;
        }
        list_append(&whole->steps, &context->arena, result.reply);
    }
    return decided(whole);
}

static Result replay(Context *context, Event **events, const Request *request)
{
    Reply *whole = steps_reply(events, request, STATUS_OK, NULL);
    EACH (const Request, step, request->steps) {
        Result result = steps_replay(context, events, step);
        if (result.outcome != DECIDED)
            return result;
        list_append(&whole->steps, &context->arena, result.reply);
        PASS_OR_RETURN(steps_note_lapse(context, events, step, whole));
    }
    return decided(whole);
}

const OpRules ALL_OP = {
    "all",
    .fields = FIELD(STEPS),
    .required = FIELD(STEPS),
    .decide_steps = decide,
    .replay_steps = replay,
    .fingerprint_tag = "a1",
};
