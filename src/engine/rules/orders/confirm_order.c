/* Turning all of an order into a sale, once, for the version that was paid for. */
#include "rules/kinds/codes/code_ops.h"
#include "rules/ops/op.h"
#include "rules/orders/fill_line.h"
#include "rules/places/grant.h"

#define EXPIRED_TEXT "The order has expired, and this line's places have gone."

static Result check_confirmable(const OrderCall *call, State state)
{
    if (state == STATE_CONFIRMED)
        return order_refuse_state(call, "This order has been confirmed by another request.");
    if (state == STATE_CANCELLED)
        return order_refuse_state(call, "This order has been cancelled.");
    if (call->request->rare->version != call->order->row.version)
        return order_refuse_state(call, "This order has been edited since that version.");
    if (!call->order->lines.count)
        return order_refuse_state(call, "This order has no lines.");
    return order_check_unbroken(call, call->order->lines);
}

/* An expired line must fit as a new one would, though the sale may have closed. Whatever stands in
 * its way, the reply is `expired`. */
static Result retake_line(const OrderCall *call, OrderLine *line, uint32_t number)
{
    if (call->request->never_late)
        return order_refuse(call, STATUS_EXPIRED, "The order has expired.");
    Terms terms = {STATE_CONFIRMED, WAIVE_WINDOW, order_user(call)};
    Result result = refill_line(call, terms, line, number);
    return result.outcome == DECIDED && !result_is(result, STATUS_ID_CONFLICT)
               ? order_refuse(call, STATUS_EXPIRED, EXPIRED_TEXT)
               : result;
}

static Result confirm_held_parts(const OrderCall *call, const OrderLine *line)
{
    EACH (const FoundPart, found, order_own_parts(call, line)) {
        Grant grant = {found->registration, found->registration->row, WAIVE_TIMES_AND_LIMITS};
        grant.next.state = STATE_CONFIRMED;
        PASS_OR_RETURN(grant_places(call->context, found->event, &grant));
    }
    return passed();
}

static Result redeem_coupon(const OrderCall *call, const OrderLine *line)
{
    Request redeem = {.code = {line->code, text_fold(&call->context->arena, line->code)}};
    Result result = code_redeem(call->context, order_find_part(call, line, 0).event, &redeem);
    return result_is(result, STATUS_REDEEMED) ? passed() : result;
}

static Result confirm_line(const OrderCall *call, OrderLine *line, uint32_t number)
{
    PASS_OR_RETURN(order_line_has_expired(call, line) ? retake_line(call, line, number)
                                                      : confirm_held_parts(call, line));
    return line->is_coupon ? redeem_coupon(call, line) : passed();
}

static Result confirm_order(const OrderCall *call)
{
    Context *context = call->context;
    PASS_OR_RETURN(check_confirmable(call, order_state(call)));
    Result whole = passed();
    List lines = {0};
    EACH (const OrderLine, old, call->order->lines) {
        size_t mark = journal_mark(&context->journal);
        OrderLine *line = order_line_copy(&context->arena, old);
        list_append(&lines, &context->arena, line);
        Result result = confirm_line(call, line, old_index + 1);
        order_end_line(call, &whole, line->name, mark, result);
    }
    PASS_OR_RETURN(whole);
    SET(context, call->order->lines, lines);
    SET(context, call->order->row.state, STATE_CONFIRMED);
    EACH (const OrderLine, line, lines)
        ADD(context, call->order->row.sold_parts, order_own_parts(call, line).count);
    return order_describe(call);
}

const OpRules CONFIRM_ORDER_OP = {
    "confirm_order",
    OP_HAS_NO_EVENT | OP_MAY_REGISTER,
    ORDER_FIELDS | FIELD(VERSION) | FIELD(LATE),
    FIELD(ORDER) | FIELD(VERSION),
    .decide_order = confirm_order,
};
