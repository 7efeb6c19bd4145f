#include "rules/kinds/codes/code_kind.h"

#include "rules/kinds/codes/code_recount.h"
#include "rules/kinds/codes/codes.h"
#include "rules/places/describe.h"
#include "rules/places/grant.h"

static void prefetch(Context *context, Event *event, const Request *request)
{
    const Registration *hold =
        request->op == OP_CONFIRM ? registrations_find(event, request->registration) : NULL;
    code_rows_need_each(context, event, request->rare->codes);
    if (request->code.spelling)
        code_rows_need(context, event, request->code);
    else if (request->op == OP_REGISTER && event_available(event) > 0)
        free_codes_prefetch(context, event, MIN_OF(request->quantity, MAX_POOL_QUANTITY));
    else if (hold && hold->row.state != STATE_CONFIRMED)
        free_codes_prefetch(context, event, hold->row.quantity);
}

static bool need_items(Context *context, Event *event, const RegistrationRow *row)
{
    return code_rows_need_listed(context, event, row->codes);
}

Result code_find(Context *context, Event *event, const Request *request, Code **code)
{
    if (code_rows_need(context, event, request->code))
        return needs_rows();
    *code = code_rows_find(event, request->code);
    return *code ? passed() : refuse(event, STATUS_UNKNOWN_CODE, "This event has no such code.");
}

static Result pick(Context *context, Event *event, const Request *request, Picks *picks,
                   OptionSet **options)
{
    (void)options;
    Code *code;
    if (!request->code.spelling)
        return passed();
    PASS_OR_RETURN(code_find(context, event, request, &code));
    numbers_append(&picks->items, event->arena, code->row.ordinal);
    return passed();
}

/* A new code in place of a used one would be a second use. */
static Result check_none_is_redeemed(Context *context, Event *event, const Request *change)
{
    EACH (const Spelled, text, change->rare->codes) {
        const Code *code = code_rows_find(event, *text);
        if (code->row.state != CODE_REDEEMED)
            continue;
        Result result =
            describe_refusal(context, event, registrations_find(event, change->registration),
                             STATUS_ALREADY_REDEEMED, "A code that was used cannot be replaced.");
        result.reply->code = code->row.spelling;
        return result;
    }
    return passed();
}

/* A hold can give its particular code back, but not have it replaced. */
static Result give_up(Context *context, Event *event, const Request *request, RegistrationRow *next,
                      int64_t *count)
{
    if (!request->rare->codes.count)
        return passed();
    if (code_rows_need_each(context, event, request->rare->codes))
        return needs_rows();
    bool has_codes =
        request->op == OP_CHANGE ? next->state == STATE_CONFIRMED : state_takes_places(next->state);
    Numbers kept = numbers_parse(event->arena, has_codes ? next->codes : NULL);
    uint32_t had = kept.count;
    EACH (const Spelled, text, request->rare->codes) {
        const Code *code = code_rows_find(event, *text);
        bool is_its_own =
            code && had && code->row.registration_seq == next->seq && code->row.state != CODE_VOID;
        if (!is_its_own)
            return refuse(event, STATUS_UNKNOWN_CODE, "The registration lacks one of these codes.");
        numbers_remove(&kept, code->row.ordinal);
    }
    if (request->op == OP_CHANGE)
        PASS_OR_RETURN(check_none_is_redeemed(context, event, request));
    *count = had - kept.count;
    next->codes = numbers_text(event->arena, kept);
    return passed();
}

static const char *why_closed(const Context *context, const Event *event)
{
    return codes_have_expired(context, event) ? "This pool's codes have expired." : NULL;
}

Result code_refuse_taken(const Event *event, const Code *code)
{
    Result result = refuse(event, STATUS_CODE_TAKEN, "This code is not free.");
    result.reply->code = code->row.spelling;
    return result;
}

/* A hold has its places but not yet its codes, and the pool can shrink or expire under it. */
static bool has_codes_for_hold(const Context *context, const Event *event, const Code *own,
                               int64_t quantity)
{
    if (own && (own->row.state != CODE_HELD || code_has_expired(context, own)))
        return false;
    return !codes_have_expired(context, event) &&
           quantity - (own != NULL) <= codes_free_count(event);
}

static Result check(Context *context, Event *event, Grant *grant)
{
    RegistrationRow *next = &grant->next;
    bool confirms_hold = grant->row->state == STATE_HELD && next->state == STATE_CONFIRMED;
    if (state_takes_places(grant->row->state) && !confirms_hold)
        return passed();
    if (grant->picks.items.count)
        next->codes = numbers_text(event->arena, grant->picks.items);
    if (need_items(context, event, next))
        return needs_rows();

    const Code *own = list_last(code_rows_listed(event, next->codes));
    if (confirms_hold && !has_codes_for_hold(context, event, own, next->quantity))
        return describe_refusal(context, event, grant->registration, STATUS_FULL,
                                "No code is left for this hold.");
    if (!confirms_hold && own && (own->row.state != CODE_FREE || code_has_expired(context, own)))
        return code_refuse_taken(event, own);
    return passed();
}

static Outcome catch_up(Context *context, Event *event)
{
    free_codes_reconcile(event);
    return codes_expire(context, event);
}

static void describe(Context *context, Event *event, const RegistrationRow *row, Reply *reply)
{
    if (row->state != STATE_CONFIRMED || context->is_dry_run)
        return;
    EACH (const Code, code, code_rows_listed(event, row->codes))
        if (code->row.state != CODE_MISSING)
            list_append(&reply->codes, &context->arena, code->row.spelling);
}

const Kind CODE_KIND = {
    .most_quantity = MAX_POOL_QUANTITY,
    .quantity_refusal = "In a code pool, quantity is at most 1000.",
    .restock_refusal = "A code pool is restocked with add_codes.",
    .voids_items = true,
    .prefetch = prefetch,
    .need_items = need_items,
    .pick = pick,
    .give_up = give_up,
    .why_closed = why_closed,
    .check = check,
    .fit = codes_fit,
    .catch_up = catch_up,
    .describe = describe,
    .need_recount = code_recount_need,
    .recount = code_recount_apply,
    .write = codes_write,
};
