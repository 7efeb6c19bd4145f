/* Reading, releasing, refunding and shipping an order. Each runs the op on registrations that
 * does the same, once for each part that it concerns. */
#include "rules/ops/op.h"
#include "rules/orders/order_call.h"

extern const OpRules CANCEL_OP, REDEEM_OP;

/* Does something to `quantity` of a line's places, or with 0 to all that are left. */
typedef Result LineRule(const OrderCall *call, const OrderLine *line, int64_t quantity);

static Result run_on_part(const OrderCall *call, Op op, const FoundPart *found, int64_t quantity)
{
    RareFields rare = {.is_returned = call->request->rare->is_returned};
    Request step = {op,
                    .rules = op == OP_CANCEL ? &CANCEL_OP : &REDEEM_OP,
                    .stated = call->request->stated & FIELD(RETURNED),
                    .registration = found->part->registration,
                    .quantity = quantity,
                    .rare = &rare};
    Result result = step.rules->decide(call->context, found->event, &step);
    return result.outcome == DECIDED && !reply_is_refusal(result.reply) ? passed() : result;
}

static Result check_lines_exist(const OrderCall *call)
{
    Result refusal = passed();
    EACH (const Request, named, call->request->steps) {
        if (order_lines_find(call->order->lines, named->line))
            continue;
        Result result = order_refuse(call, STATUS_INVALID, "This order has no such line.");
        result.reply->field = "lines";
        order_note_refused_line(call, &refusal, named->line, result);
    }
    return refusal;
}

/* On the lines that the request names, or else on all. */
static Result run_on_lines(const OrderCall *call, LineRule *rule)
{
    List named = call->request->steps, all = call->order->lines;
    Result whole = passed();
    for (uint32_t i = 0; i < (named.count ? named.count : all.count); i++) {
        const Request *wanted = named.count ? named.items[i] : NULL;
        const OrderLine *line = wanted ? order_lines_find(all, wanted->line) : all.items[i];
        size_t mark = journal_mark(&call->context->journal);
        Result result = rule(call, line, wanted ? wanted->quantity : 0);
        order_end_line(call, &whole, line->name, mark, result);
    }
    return whole;
}

static int64_t unused_places(const FoundPart *found)
{
    const RegistrationRow *row = &found->registration->row;
    return MAX_OF(row->quantity - row->redeemed, 0);
}

static int64_t sum_places(List parts, bool only_unused)
{
    int64_t sum = 0;
    EACH (const FoundPart, found, parts)
        sum += only_unused ? unused_places(found) : found->registration->row.quantity;
    return sum;
}

static bool has_own_parts(const OrderCall *call)
{
    EACH (const OrderLine, line, call->order->lines)
        if (order_own_parts(call, line).count)
            return true;
    return false;
}

/* It gives back the unused places of all parts before any used one, each time from the last part.
 */
static Result cancel_line(const OrderCall *call, const OrderLine *line, int64_t quantity)
{
    List parts = order_own_parts(call, line);
    int64_t places = sum_places(parts, false);
    if (quantity > places)
        return order_refuse(call, STATUS_TOO_MANY, "That is more than this line has.");
    int64_t total = quantity ? quantity : places;
    int64_t unused = MIN_OF(total, sum_places(parts, true)), used = total - unused;
    for (uint32_t i = parts.count; i-- > 0;) {
        const FoundPart *found = parts.items[i];
        int64_t has = found->registration->row.quantity;
        int64_t of_unused = MIN_OF(unused, unused_places(found));
        int64_t of_used = MIN_OF(used, has - unused_places(found));
        unused -= of_unused;
        used -= of_used;
        if (of_unused + of_used)
            PASS_OR_RETURN(run_on_part(call, OP_CANCEL, found, quantity ? of_unused + of_used : 0));
    }
    return passed();
}

static Result give_back(const OrderCall *call)
{
    PASS_OR_RETURN(run_on_lines(call, cancel_line));
    if (!has_own_parts(call))
        SET(call->context, call->order->row.state, STATE_CANCELLED);
    return order_describe(call);
}

static Result release_order(const OrderCall *call)
{
    if (order_state(call) == STATE_CONFIRMED)
        return order_refuse_state(call, "A sale is not released: use cancel_order.");
    return give_back(call);
}

static Result cancel_order(const OrderCall *call)
{
    State state = order_state(call);
    PASS_OR_RETURN(check_lines_exist(call));
    if (call->request->steps.count && !state_is_live(state))
        return order_refuse_state(call, "This order has ended, and has no places to give back.");
    if (state == STATE_CONFIRMED && !has_own_parts(call))
        return order_refuse_state(call, "All that is left of it was passed on or removed.");
    return give_back(call);
}

/* A coupon was used when the order was confirmed. */
static List redeemable_parts(const OrderCall *call, const OrderLine *line)
{
    return line->is_coupon ? (List){0} : order_own_parts(call, line);
}

static Result redeem_line(const OrderCall *call, const OrderLine *line, int64_t quantity)
{
    List parts = redeemable_parts(call, line);
    int64_t unused = sum_places(parts, true), left = quantity ? quantity : unused;
    if (quantity > unused)
        return order_refuse(call, STATUS_ALREADY_REDEEMED,
                            "This line has not that many places left to use.");
    EACH (const FoundPart, found, parts) {
        int64_t share = MIN_OF(left, unused_places(found));
        left -= share;
        if (share)
            PASS_OR_RETURN(run_on_part(call, OP_REDEEM, found, share));
    }
    return passed();
}

static Result redeem_order(const OrderCall *call)
{
    PASS_OR_RETURN(check_lines_exist(call));
    if (order_state(call) != STATE_CONFIRMED)
        return order_refuse_state(call, "Only a confirmed order can be shipped or checked in.");
    int64_t unused = 0;
    EACH (const OrderLine, line, call->order->lines)
        unused += sum_places(redeemable_parts(call, line), true);
    if (!unused && !call->request->steps.count)
        return order_refuse(call, STATUS_ALREADY_REDEEMED, "This order has no places left to use.");
    PASS_OR_RETURN(run_on_lines(call, redeem_line));
    return order_describe(call);
}

const OpRules GET_ORDER_OP = {
    "get_order",  OP_HAS_NO_EVENT | OP_ONLY_READS, ORDER_FIELDS,
    FIELD(ORDER), .decide_order = order_describe,
};

const OpRules RELEASE_ORDER_OP = {
    "release_order", OP_HAS_NO_EVENT, ORDER_FIELDS, FIELD(ORDER), .decide_order = release_order,
};

const OpRules CANCEL_ORDER_OP = {
    "cancel_order",
    OP_HAS_NO_EVENT,
    ORDER_FIELDS | FIELD(LINE_QUANTITIES) | FIELD(RETURNED),
    FIELD(ORDER),
    .decide_order = cancel_order,
};

const OpRules REDEEM_ORDER_OP = {
    "redeem_order",
    OP_HAS_NO_EVENT,
    ORDER_FIELDS | FIELD(LINE_QUANTITIES),
    FIELD(ORDER),
    .decide_order = redeem_order,
};
