/* Ops on the codes of a pool, and check-in, which redeems a registration's places instead. */
#include "rules/changes.h"
#include "rules/ops/checks.h"
#include "rules/ops/register.h"
#include "rules/parts/transition.h"
#include "rules/parts/users.h"

static Status status_of(const Context *context, const Event *event, const Code *code)
{
    static const Status STATUSES[] = {
        [CODE_FREE] = STATUS_FREE, [CODE_ISSUED] = STATUS_ISSUED, [CODE_REDEEMED] = STATUS_REDEEMED,
        [CODE_VOID] = STATUS_VOID, [CODE_HELD] = STATUS_HELD,     [CODE_EXPIRED] = STATUS_EXPIRED,
    };
    bool is_final = code->row.state == CODE_REDEEMED || code->row.state == CODE_VOID;
    bool has_expired = codes_have_expired(context, event) || code_has_expired(context, code);
    return has_expired && !is_final ? STATUS_EXPIRED : STATUSES[code->row.state];
}

static Result describe(const Event *event, const Code *code, Status status, const char *message)
{
    Reply *reply = reply_new(event, status, message);
    reply->code = code->row.spelling;
    reply->registration = code->row.registration;
    return decided(reply);
}

static Result find_code(Context *context, Event *event, const Request *request, Code **code)
{
    if (code_rows_need(context, event, request->code))
        return needs_rows();
    *code = code_rows_find(event, request->code);
    return decided(*code ? NULL
                         : reply_new(event, STATUS_UNKNOWN_CODE, "This event has no such code."));
}

static Result get_code(Context *context, Event *event, const Request *request)
{
    Code *code;
    Result result = find_code(context, event, request, &code);
    return check_passed(result) ? describe(event, code, status_of(context, event, code), NULL)
                                : result;
}

static Result redeem_code(Context *context, Event *event, const Request *request)
{
    Code *code;
    Result result = find_code(context, event, request, &code);
    if (!check_passed(result))
        return result;
    Status status = status_of(context, event, code);
    if (status == STATUS_REDEEMED)
        return describe(event, code, STATUS_ALREADY_REDEEMED, "This code was already used.");
    if (status == STATUS_VOID)
        return describe(event, code, status, "This code was cancelled.");
    if (status == STATUS_EXPIRED)
        return describe(event, code, status, "This code has expired.");
    if (status == STATUS_HELD)
        return decided(reply_code_taken(event, code));
    if (status == STATUS_FREE) {
        result = register_take_places(context, event, request);
        if (result.outcome != DECIDED || reply_is_refusal(result.reply))
            return result;
    }
    codes_redeem(context, event, code);
    changes_add(context, event, CHANGE_CODE);
    return describe(event, code, STATUS_REDEEMED, NULL);
}

static Result as_redeemed(Result result)
{
    if (result.reply && result.reply->status == STATUS_CONFIRMED)
        result.reply->status = STATUS_REDEEMED;
    return result;
}

static Result check_in(Context *context, Event *event, const Request *request)
{
    Registration *registration;
    Result result = check_registration(context, event, request, &registration);
    if (!check_passed(result))
        return result;
    RegistrationRow next = registration->row;
    if (next.state != STATE_CONFIRMED)
        return decided(describe_wrong_state(context, event, registration,
                                         "Only a confirmed registration can be checked in."));
    int64_t left = next.quantity - next.redeemed;
    if (left < MAX_OF(request->quantity, 1)) {
        Reply *reply = describe_refusal(context, event, registration, STATUS_ALREADY_REDEEMED,
                                        "It has not that many places left to use.");
        if (!next.redeemed)
            reply_add_number(reply, event->arena, "redeemed", 0);
        return decided(reply);
    }
    next.redeemed += request->quantity ? request->quantity : left;
    next.redeemed_ms = context->now_ms;
    REQUIRE(transition_apply(context, event, registration, next, CODES_VOIDED) == DECIDED);
    return as_redeemed(describe_registration(context, event, registration));
}

static Fault complete_redeem(Request *request)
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

static void prefetch_code(Context *context, Event *event, const Request *request)
{
    if (request->registration)
        prefetch_registration(context, event, request, request->registration);
    else
        code_rows_need(context, event, request->code);
    users_need(context, event, event_key(event, request->user));
}

static Result redeem(Context *context, Event *event, const Request *request)
{
    return (request->registration ? check_in : redeem_code)(context, event, request);
}

static Result replay_redeem(Context *context, Event *event, const Request *request)
{
    return request->registration ? as_redeemed(replay_registration(context, event, request))
                                 : get_code(context, event, request);
}

static bool redeems_a_code(const Request *request)
{
    return !request->registration;
}

static void prefetch_codes(Context *context, Event *event, const Request *request)
{
    if (event->row.settings.codes)
        code_rows_need_each(context, event, request->rare->codes);
}

static Result check_pool(Context *context, Event *event, const Request *request)
{
    if (!event->row.settings.codes)
        return decided(reply_invalid(event, "event", "This event is not a code pool."));
    return code_rows_need_each(context, event, request->rare->codes) ? needs_rows() : decided(NULL);
}

static Result report_counts(Context *context, Event *event, const Reply *counts)
{
    if (counts->numbers->value) {
        changes_add(context, event, CHANGE_CODE);
        event->is_served = false;
    }
    Reply *reply = describe_event(context, event);
    reply->numbers = counts->numbers;
    return decided(reply);
}

static Result add_codes(Context *context, Event *event, const Request *request)
{
    Result result = check_pool(context, event, request);
    if (!check_passed(result))
        return result;
    Reply counts = {0};
    codes_add(context, event, request, &counts);
    return report_counts(context, event, &counts);
}

static Result void_codes(Context *context, Event *event, const Request *request)
{
    Result result = check_pool(context, event, request);
    if (!check_passed(result))
        return result;
    Reply counts = {0};
    ReplyNumber *voided = reply_add_number(&counts, event->arena, "voided", 0);
    EACH (const Spelled, text, request->rare->codes) {
        Code *code = code_rows_find(event, *text);
        if (code && code->row.state == CODE_FREE) {
            codes_void_free(context, event, code);
            voided->value++;
        }
    }
    return report_counts(context, event, &counts);
}

const OpRules REDEEM_OP = {
    "redeem",
    OP_MAY_BE_STEP | OP_MAY_REGISTER,
    FIELD(CODE) | FIELD(USER) | FIELD(REGISTRATION) | FIELD(QUANTITY) | FIELD(ONLY_IF),
    .complete = complete_redeem,
    .prefetch = prefetch_code,
    .decide = redeem,
    .replay = replay_redeem,
    .takes_places = redeems_a_code,
};

const OpRules GET_CODE_OP = {
    "get_code",         OP_ONLY_READS, FIELD(CODE), FIELD(CODE), .prefetch = prefetch_code,
    .decide = get_code,
};

const OpRules ADD_CODES_OP = {
    "add_codes",
    .fields = FIELD(CODES) | FIELD(EXPIRES_AT),
    .required = FIELD(CODES),
    .prefetch = prefetch_codes,
    .decide = add_codes,
    .replay = replay_event,
};

const OpRules VOID_CODES_OP = {
    "void_codes",
    .fields = FIELD(CODES),
    .required = FIELD(CODES),
    .prefetch = prefetch_codes,
    .decide = void_codes,
    .replay = replay_event,
};
