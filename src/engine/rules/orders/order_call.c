#include "rules/orders/order_call.h"

#include "rules/places/describe.h"

Event *order_event(const OrderCall *call, const char *name)
{
    EACH (Event, event, call->events)
        if (strcmp(event->row.name, name) == 0)
            return event;
    return NULL;
}

/* Once a part is archived or its event deleted, another registration may take its name. */
FoundPart order_find_part(const OrderCall *call, const OrderLine *line, uint32_t index)
{
    OrderPart *part = line->parts.items[index];
    FoundPart found = {part, order_event(call, part->event)};
    Registration *named = part->registration && found.event
                              ? registrations_find(found.event, part->registration)
                              : NULL;
    if (named && text_equals(named->row.order, call->order->row.name))
        found.registration = named;
    return found;
}

const char *order_new_part_name(const OrderCall *call, uint32_t number, uint32_t index)
{
    return arena_format(&call->context->arena, "%s.%u.%u", call->request->id, number, index + 1);
}

static bool is_own(FoundPart found)
{
    return found.registration && found.registration->row.state != STATE_CANCELLED &&
           !registration_is_passed_on(&found.registration->row);
}

List order_own_parts(const OrderCall *call, const OrderLine *line)
{
    Arena *arena = &call->context->arena;
    List own = {0};
    for (uint32_t i = 0; i < line->parts.count; i++) {
        FoundPart found = order_find_part(call, line, i);
        if (is_own(found))
            list_append(&own, arena, ARENA_CLONE(arena, found));
    }
    return own;
}

bool order_line_is_broken(const OrderCall *call, const OrderLine *line)
{
    for (uint32_t i = 0; i < line->parts.count; i++) {
        FoundPart found = order_find_part(call, line, i);
        if (found.part->registration &&
            (!is_own(found) || found.registration->row.quantity != found.part->quantity))
            return true;
    }
    return false;
}

/* A bit for the state of each part. One that is gone has that of STATE_NONE. */
static unsigned states_of_line(const OrderCall *call, const OrderLine *line)
{
    unsigned states = 0;
    for (uint32_t i = 0; i < line->parts.count; i++) {
        FoundPart found = order_find_part(call, line, i);
        if (found.part->registration)
            states |= 1U << (found.registration ? found.registration->row.state : STATE_NONE);
    }
    return states;
}

bool order_line_has_expired(const OrderCall *call, const OrderLine *line)
{
    return states_of_line(call, line) & 1U << STATE_EXPIRED;
}

/* A hold may outlast its time for a payment that was pushed in time, so the parts' states count
 * for more than the clock does. */
State order_state(const OrderCall *call)
{
    const OrderRow *row = &call->order->row;
    if (row->state != STATE_HELD)
        return (State)row->state;

    unsigned states = 0;
    EACH (const OrderLine, line, call->order->lines)
        states |= states_of_line(call, line);
    bool has_expired =
        states & 1U << STATE_EXPIRED ||
        (!(states & 1U << STATE_HELD) && time_has_come(row->expires_ms, call->context->now_ms));
    return has_expired ? STATE_EXPIRED : STATE_HELD;
}

static Reply *reply_about_order(const OrderCall *call, Status status, const char *message)
{
    Reply *reply = reply_new(&call->order->scope, status, message);
    reply->event = NULL;
    reply->order = call->order->row.name;
    return reply;
}

static Result describe_part(Context *context, FoundPart found)
{
    if (found.registration && !registration_is_passed_on(&found.registration->row))
        return describe_registration(context, found.event, found.registration);
    Status status = found.registration ? STATUS_PASSED_ON : STATUS_UNKNOWN_REGISTRATION;
    Reply *reply = reply_new(found.event, status, NULL);
    reply->registration = found.part->registration;
    return decided(reply);
}

void order_count_line(const OrderCall *call, const OrderLine *line, LineView *sums)
{
    for (uint32_t i = 0; i < line->parts.count; i++) {
        FoundPart found = order_find_part(call, line, i);
        if (!is_own(found))
            continue;
        const RegistrationRow *row = &found.registration->row;
        sums->quantity += row->quantity;
        sums->redeemed += MIN_OF(row->redeemed, row->quantity);
    }
}

static bool need_to_describe_line(const OrderCall *call, const OrderLine *line, LineView *view)
{
    bool needs_rows_now = false;
    for (uint32_t i = 0; i < line->parts.count; i++) {
        FoundPart found = order_find_part(call, line, i);
        if (!found.part->registration)
            continue;
        Result part = describe_part(call->context, found);
        needs_rows_now |= part.outcome != DECIDED;
        list_append(&view->parts, &call->context->arena, part.reply);
    }
    return needs_rows_now;
}

Result order_describe(const OrderCall *call)
{
    Arena *arena = &call->context->arena;
    const OrderRow *row = &call->order->row;
    State state = order_state(call);
    OrderView view = {row->version, state == STATE_HELD ? row->expires_ms : 0};
    bool needs_rows_now = false;
    EACH (const OrderLine, line, call->order->lines) {
        LineView shown = {line->name, .is_coupon = line->is_coupon};
        order_count_line(call, line, &shown);
        needs_rows_now |= need_to_describe_line(call, line, &shown);
        list_append(&view.lines, arena, ARENA_CLONE(arena, shown));
    }
    if (needs_rows_now)
        return needs_rows();
    Reply *reply = reply_about_order(call, (Status)state, NULL);
    reply->order_view = ARENA_CLONE(arena, view);
    return decided(reply);
}

Result order_refuse(const OrderCall *call, Status status, const char *message)
{
    return decided(reply_about_order(call, status, message));
}

Result order_refuse_state(const OrderCall *call, const char *message)
{
    Result result = order_refuse(call, STATUS_WRONG_STATE, message);
    result.reply->state = status_name((Status)order_state(call));
    reply_add_number(result.reply, &call->context->arena, "version", call->order->row.version);
    return result;
}

void order_note_refused_line(const OrderCall *call, Result *refusal, const char *line,
                             Result of_line)
{
    Reply *first = refusal->reply ? refusal->reply : of_line.reply;
    if (!refusal->reply) {
        first->order = call->order->row.name;
        first->line = line;
        *refusal = of_line;
    }
    list_append(&first->refused_lines, &call->context->arena, line);
}

void order_end_line(const OrderCall *call, Result *whole, const char *line, size_t mark,
                    Result of_line)
{
    if (of_line.outcome == PASSED)
        return;
    journal_undo_to(&call->context->journal, mark);
    if (of_line.outcome == NEEDS_ROWS)
        *whole = of_line;
    else if (whole->outcome != NEEDS_ROWS)
        order_note_refused_line(call, whole, line, of_line);
}

Result order_check_unbroken(const OrderCall *call, List lines)
{
    const char *message = "A part of this line was cancelled or removed: set the line again.";
    Result refusal = passed();
    EACH (const OrderLine, line, lines)
        if (order_line_is_broken(call, line))
            order_note_refused_line(call, &refusal, line->name,
                                    refusal.reply ? refusal : order_refuse_state(call, message));
    return refusal;
}
