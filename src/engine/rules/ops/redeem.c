/* Using what was handed out: checking a registration in or redeeming a code, and undoing either. */
#include "rules/kinds/codes/code_ops.h"
#include "rules/ops/named.h"
#include "rules/places/stock.h"
#include "rules/places/users.h"

static Fault check_target(Request *request)
{
    if (request_names_registration(request)) {
        if (request->code.spelling)
            return (Fault){request->registration ? "registration" : "ticket",
                           "cannot go with code"};
        return request->user.spelling ? (Fault){"user", "is only for a code: use only_if"}
                                      : named_complete_ticket(request);
    }
    if (!request->code.spelling)
        return (Fault){"code", "or registration or ticket is required"};
    if (request->stated & (FIELD(QUANTITY) | FIELD(ONLY_IF)))
        return (Fault){request->quantity ? "quantity" : "only_if", "is only for a registration"};
    return no_fault();
}

static Fault complete(Request *request)
{
    Fault fault = check_target(request);
    if (!request_names_registration(request))
        request->quantity = 1;
    return fault;
}

static void prefetch(Context *context, Event *event, const Request *request)
{
    if (request_names_registration(request))
        named_prefetch(context, event, request);
    users_need(context, event, event_key(event, request->user));
}

static Result as_redeemed(Result result)
{
    if (result_is(result, STATUS_CONFIRMED))
        result.reply->status = STATUS_REDEEMED;
    return result;
}

/* It says how many are redeemed even where that is none. */
static Result refuse_count(Context *context, const Event *event, const Registration *registration,
                           Status status, const char *message)
{
    Result result = describe_refusal(context, event, registration, status, message);
    if (!registration->row.redeemed)
        reply_add_number(result.reply, event->arena, "redeemed", 0);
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
    if (left < MAX_OF(request->quantity, 1))
        return refuse_count(context, event, registration, STATUS_ALREADY_REDEEMED,
                            "It has not that many places left to use.");
    int64_t quantity = request->quantity ? request->quantity : left;
    if (stock_lacks_for_shipment(event, quantity))
        return describe_refusal(context, event, registration, STATUS_FULL,
                                "There are not that many on the shelf.");
    next.redeemed += quantity;
    next.redeemed_ms = context->now_ms;
    return as_redeemed(named_update(context, event, registration, next, 0));
}

static Result redeem(Context *context, Event *event, const Request *request)
{
    return (request_names_registration(request) ? check_in : code_redeem)(context, event, request);
}

static Result replay(Context *context, Event *event, const Request *request)
{
    return request_names_registration(request)
               ? as_redeemed(named_describe(context, event, request))
               : code_get(context, event, request);
}

static void prefetch_undoing(Context *context, Event *event, const Request *request)
{
    if (request_names_registration(request))
        named_prefetch(context, event, request);
}

static Result undo_check_in(Context *context, Event *event, const Request *request)
{
    Registration *registration;
    PASS_OR_RETURN(named_find(context, event, request, &registration));
    RegistrationRow next = registration->row;
    if (next.state != STATE_CONFIRMED)
        return describe_wrong_state(context, event, registration,
                                    "Only a confirmed registration can be unredeemed.");
    if (request->quantity > next.redeemed)
        return refuse_count(context, event, registration, STATUS_TOO_MANY,
                            "That is more than was redeemed.");
    next.redeemed = request->quantity ? next.redeemed - request->quantity : 0;
    if (!next.redeemed)
        next.redeemed_ms = 0;
    return named_update(context, event, registration, next, 0);
}

static Result unredeem(Context *context, Event *event, const Request *request)
{
    return (request_names_registration(request) ? undo_check_in : code_unredeem)(context, event,
                                                                                 request);
}

static Result replay_undoing(Context *context, Event *event, const Request *request)
{
    return (request_names_registration(request) ? named_describe : code_get)(context, event,
                                                                             request);
}

static bool redeems_a_code(const Request *request)
{
    return !request_names_registration(request);
}

const OpRules REDEEM_OP = {
    "redeem",
    OP_MAY_BE_STEP | OP_MAY_REGISTER,
    FIELD(CODE) | FIELD(USER) | NAMING_FIELDS | FIELD(TICKET) | FIELD(QUANTITY),
    .complete = complete,
    .prefetch = prefetch,
    .decide = redeem,
    .replay = replay,
    .takes_places = redeems_a_code,
};

const OpRules UNREDEEM_OP = {
    "unredeem",
    OP_MAY_BE_STEP,
    FIELD(CODE) | NAMING_FIELDS | FIELD(TICKET) | FIELD(QUANTITY),
    .complete = check_target,
    .prefetch = prefetch_undoing,
    .decide = unredeem,
    .replay = replay_undoing,
};
