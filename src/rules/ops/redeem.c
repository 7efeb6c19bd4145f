/* Using what was handed out: checking a registration in, or redeeming a code. */
#include "rules/kinds/codes/code_ops.h"
#include "rules/ops/named.h"
#include "rules/parts/users.h"

static Fault complete(Request *request)
{
    if (request->registration) {
        if (request->code.spelling)
            return (Fault){"registration", "cannot go with code"};
        return request->user.spelling ? (Fault){"user", "is only for a code: use only_if"}
                                      : no_fault();
    }
    if (!request->code.spelling)
        return (Fault){"code", "or registration is required"};
    if (request->stated & (FIELD(QUANTITY) | FIELD(ONLY_IF)))
        return (Fault){request->quantity ? "quantity" : "only_if", "is only for a registration"};
    request->quantity = 1;
    return no_fault();
}

static void prefetch(Context *context, Event *event, const Request *request)
{
    if (request->registration)
        named_prefetch(context, event, request);
    users_need(context, event, event_key(event, request->user));
}

static Result as_redeemed(Result result)
{
    if (result_is(result, STATUS_CONFIRMED))
        result.reply->status = STATUS_REDEEMED;
    return result;
}

static Result check_in(Context *context, Event *event, const Request *request)
{
    Registration *registration;
    PASS_OR_RETURN(named_find(context, event, request, &registration));
    RegistrationRow next = registration->row;
    if (next.state != STATE_CONFIRMED)
        return describe_wrong_state(context, event, registration,
                                    "Only a confirmed registration can be checked in.");
    int64_t left = next.quantity - next.redeemed;
    if (left < MAX_OF(request->quantity, 1)) {
        Result result = describe_refusal(context, event, registration, STATUS_ALREADY_REDEEMED,
                                         "It has not that many places left to use.");
        if (!next.redeemed)
            reply_add_number(result.reply, event->arena, "redeemed", 0);
        return result;
    }
    next.redeemed += request->quantity ? request->quantity : left;
    next.redeemed_ms = context->now_ms;
    return as_redeemed(named_update(context, event, registration, next, 0));
}

static Result redeem(Context *context, Event *event, const Request *request)
{
    return (request->registration ? check_in : code_redeem)(context, event, request);
}

static Result replay(Context *context, Event *event, const Request *request)
{
    return request->registration ? as_redeemed(named_describe(context, event, request))
                                 : code_get(context, event, request);
}

static bool redeems_a_code(const Request *request)
{
    return !request->registration;
}

const OpRules REDEEM_OP = {
    "redeem",
    OP_MAY_BE_STEP | OP_MAY_REGISTER,
    FIELD(CODE) | FIELD(USER) | NAMING_FIELDS | FIELD(QUANTITY),
    .complete = complete,
    .prefetch = prefetch,
    .decide = redeem,
    .replay = replay,
    .takes_places = redeems_a_code,
};
