/* Ops on the codes of a pool. */
#include "rules/ops.h"

#include "rules/pool.h"
#include "rules/report.h"

static Status status_of(const Event *event, const Code *code)
{
    if (code->state == CODE_REDEEMED)
        return STATUS_REDEEMED;
    if (code->state == CODE_VOID)
        return STATUS_VOID;
    if (pool_has_expired(event))
        return STATUS_EXPIRED;
    return code->state == CODE_FREE ? STATUS_FREE : STATUS_ISSUED;
}

static Reply *report_code(Event *event, const Code *code, Status status, const char *message)
{
    Reply *reply = report_refusal(event, status, message);
    reply->code = code->spelling;
    reply->registration = code->registration;
    return reply;
}

typedef Reply *Action(Event *event, const Request *request, Code *code);

static Reply *act_on_code(Event *event, const Request *request, Action *action)
{
    CodeKey *key = event_code_key(event, event_key(event, request->code));
    if (!pool_has_key(event, key))
        return NULL;
    if (!key->code)
        return report_refusal(event, STATUS_UNKNOWN_CODE, "This event has no such code.");
    return action(event, request, key->code);
}

static Reply *look(Event *event, const Request *request, Code *code)
{
    (void)request;
    return report_code(event, code, status_of(event, code), NULL);
}

static Reply *redeem(Event *event, const Request *request, Code *code)
{
    Status status = status_of(event, code);
    if (status == STATUS_REDEEMED)
        return report_code(event, code, STATUS_ALREADY_REDEEMED, "This code was already used.");
    if (status == STATUS_VOID)
        return report_code(event, code, status, "This code was cancelled.");
    if (status == STATUS_EXPIRED)
        return report_code(event, code, status, "This code has expired.");
    if (status == STATUS_FREE) {
        Reply *registered = op_register_for_code(event, request, code);
        if (!registered || reply_is_refusal(registered))
            return registered;
    }
    pool_redeem(event, code);
    return look(event, request, code);
}

Reply *op_get_code(Event *event, const Request *request)
{
    return act_on_code(event, request, look);
}

Reply *op_redeem(Event *event, const Request *request)
{
    return act_on_code(event, request, redeem);
}

Reply *op_add_codes(Event *event, const Request *request)
{
    if (!event->terms.codes)
        return report_invalid(event, "event", "This event is not a code pool.");
    if (!pool_has_keys(event, request->codes))
        return NULL;

    CodesAdded *counts = ARENA_NEW(&event->batch->arena, CodesAdded);
    EACH (const Spelled, code, request->codes) {
        CodeKey *key = event_code_key(event, event_key(event, *code));
        if (key->code) {
            counts->duplicates++;
            counts->case_duplicates += strcmp(key->code->spelling, code->spelling) != 0;
        } else {
            counts->added++;
            pool_add(event, key, code->spelling);
        }
    }
    Reply *reply = report_event(event);
    reply->codes_added = counts;
    return reply;
}
