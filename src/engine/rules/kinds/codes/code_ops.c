#include "rules/kinds/codes/code_ops.h"

#include "rules/changes.h"
#include "rules/kinds/codes/code_kind.h"
#include "rules/kinds/codes/codes.h"
#include "rules/ops/register.h"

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

Result code_get(Context *context, Event *event, const Request *request)
{
    Code *code;
    PASS_OR_RETURN(code_find(context, event, request, &code));
    return describe(event, code, status_of(context, event, code), NULL);
}

Result code_redeem(Context *context, Event *event, const Request *request)
{
    Code *code;
    PASS_OR_RETURN(code_find(context, event, request, &code));
    Status status = status_of(context, event, code);
    if (status == STATUS_REDEEMED)
        return describe(event, code, STATUS_ALREADY_REDEEMED, "This code was already used.");
    if (status == STATUS_VOID)
        return describe(event, code, status, "This code was cancelled.");
    if (status == STATUS_EXPIRED)
        return describe(event, code, status, "This code has expired.");
    if (status == STATUS_HELD)
        return code_refuse_taken(event, code);
    if (status == STATUS_FREE) {
        Result result = register_take_places(context, event, request);
        if (result.outcome != DECIDED || reply_is_refusal(result.reply))
            return result;
    }
    codes_redeem(context, event, code);
    changes_add(context, event, CHANGE_CODE);
    return describe(event, code, STATUS_REDEEMED, NULL);
}

Result code_unredeem(Context *context, Event *event, const Request *request)
{
    Code *code;
    PASS_OR_RETURN(code_find(context, event, request, &code));
    if (code->row.state == CODE_REDEEMED) {
        codes_unredeem(context, event, code);
        changes_add(context, event, CHANGE_CODE);
    }
    Status status = status_of(context, event, code);
    if (code->row.state == CODE_ISSUED)
        return describe(event, code, status, NULL);
    Result result = describe(event, code, STATUS_WRONG_STATE,
                             "This code belongs to no confirmed registration.");
    result.reply->state = status_name(status);
    return result;
}

static Result check_pool(Context *context, Event *event, const Request *request)
{
    if (!event->row.settings.codes)
        return refuse_invalid(event, "event", "This event is not a code pool.");
    return code_rows_need_each(context, event, request->rare->codes) ? needs_rows() : passed();
}

static Result report_counts(Context *context, Event *event, const Reply *counts)
{
    if (counts->numbers->value)
        changes_add(context, event, CHANGE_CODE);
    Result result = describe_event(context, event);
    result.reply->numbers = counts->numbers;
    return result;
}

static Result add_codes(Context *context, Event *event, const Request *request)
{
    PASS_OR_RETURN(check_pool(context, event, request));
    Reply counts = {0};
    codes_add(context, event, request, &counts);
    return report_counts(context, event, &counts);
}

static Result void_codes(Context *context, Event *event, const Request *request)
{
    PASS_OR_RETURN(check_pool(context, event, request));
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

const OpRules GET_CODE_OP = {"get_code", OP_ONLY_READS, FIELD(CODE), FIELD(CODE),
                             .decide = code_get};

const OpRules ADD_CODES_OP = {
    "add_codes",
    .fields = FIELD(CODES) | FIELD(EXPIRES_AT),
    .required = FIELD(CODES),
    .decide = add_codes,
    .replay = replay_event,
};

const OpRules VOID_CODES_OP = {
    "void_codes",         .fields = FIELD(CODES), .required = FIELD(CODES),
    .decide = void_codes, .replay = replay_event,
};
