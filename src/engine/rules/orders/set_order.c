/* Making and editing an order. Lines that shrink or go give up their places first, so that another
 * line can take those. */
#include "rules/ops/op.h"
#include "rules/orders/fill_line.h"
#include "rules/places/grant.h"
#include "rules/places/owners.h"
#include "rules/places/transition.h"

extern const OpRules HOLD_OP;

/* One line of the order as the edit leaves it. */
typedef struct {
    OrderLine *line;
    const OrderLine *old;  /* NULL if it is new. */
    const Request *wanted; /* NULL unless the request names it. */
    List rows_before;      /* RegistrationRow: those of the old line's parts, if it is named. */
    bool was_broken;
} Edit;

static Fault complete_line(Request *line)
{
    if (line->stated & FIELD(OP))
        return (Fault){"op", "is not a field of a line"};
    if (line->stated & FIELD(LINE_QUANTITY) && !line->quantity)
        return no_fault();
    if (!line->event == !line->events.count)
        return line->event ? (Fault){"events", "cannot go with event"}
                           : (Fault){"event", "or events is required"};
    FieldSet unsplittable = line->stated & (FIELD(MIN_QUANTITY) | FIELD(CODE) | FIELD(SEATS));
    if (!line->event && unsplittable)
        return (Fault){FIELDS[fields_first(unsplittable)].name, "cannot go with events"};
    if (line->rare->is_coupon && !line->code.spelling)
        return (Fault){"code", "is required for a coupon"};
    return HOLD_OP.complete(line);
}

static bool has_event(const OrderCall *call, const Request *wanted)
{
    EACH (const char, event, wanted->events)
        if (order_event(call, event)->presence == EVENT_PRESENT)
            return true;
    return false;
}

static Result check_events_exist(const OrderCall *call)
{
    Result refusal = passed();
    EACH (const Request, wanted, call->request->steps) {
        if (!wanted->quantity || has_event(call, wanted))
            continue;
        Result result = order_refuse(call, STATUS_UNKNOWN_EVENT, "There is no such event.");
        result.reply->event = wanted->event;
        order_note_refused_line(call, &refusal, wanted->line, result);
    }
    return refusal;
}

static Result check_user(const OrderCall *call)
{
    Spelled user = call->request->user;
    EACH (const OrderLine, line, user.spelling ? call->order->lines : (List){0}) {
        for (uint32_t i = 0; i < line->parts.count; i++) {
            FoundPart found = order_find_part(call, line, i);
            const char *key = found.registration ? found.registration->row.user_key : NULL;
            if (key && strcmp(key, event_key(found.event, user)) != 0)
                return order_refuse_state(call, "This order has another user.");
        }
        EACH (const FoundPart, found, order_own_parts(call, line))
            if (found->registration->row.was_erased)
                return order_refuse_state(call, "This order's user was erased.");
    }
    return passed();
}

/* Only its parts say whose an order is. With none left to say so, it may become anyone's. */
static bool restarts(const OrderCall *call)
{
    EACH (const OrderLine, line, call->order->lines) {
        for (uint32_t i = 0; i < line->parts.count; i++) {
            const Registration *part = order_find_part(call, line, i).registration;
            if (part && !part->row.was_erased)
                return false;
        }
    }
    return call->order->row.version > 0;
}

static OrderLine *new_line(Arena *arena, const Request *wanted)
{
    OrderLine line = {wanted->line, .is_split = !wanted->event,
                      .is_coupon = wanted->rare->is_coupon, .code = wanted->code.spelling,
                      .overrides = wanted->overrides};
    EACH (const char, event, wanted->quantity ? wanted->events : (List){0}) {
        OrderPart part = {event};
        list_append(&line.parts, arena, ARENA_CLONE(arena, part));
    }
    return ARENA_CLONE(arena, line);
}

static int compare_edits(const void *a, const void *b)
{
    return strcmp((*(const Edit *const *)a)->line->name, (*(const Edit *const *)b)->line->name);
}

static const Request *line_named(const Request *request, const char *name)
{
    EACH (const Request, wanted, request->steps)
        if (strcmp(wanted->line, name) == 0)
            return wanted;
    return NULL;
}

/* Edit, sorted by name. A line that is being removed has no parts. */
static List plan_edits(const OrderCall *call)
{
    Arena *arena = &call->context->arena;
    List edits = {0};
    EACH (const Request, wanted, call->request->steps) {
        Edit edit = {new_line(arena, wanted), order_lines_find(call->order->lines, wanted->line),
                     wanted};
        list_append(&edits, arena, ARENA_CLONE(arena, edit));
    }
    EACH (const OrderLine, old, call->order->lines) {
        if (line_named(call->request, old->name))
            continue;
        Edit edit = {order_line_copy(arena, old), old};
        list_append(&edits, arena, ARENA_CLONE(arena, edit));
    }
    list_sort(&edits, compare_edits);
    return edits;
}

static Result check_size(const OrderCall *call, List edits)
{
    uint32_t count = 0;
    EACH (const Edit, edit, edits)
        count += edit->line->parts.count;
    if (count <= MAX_ORDER_PARTS)
        return passed();
    Result result = order_refuse(call, STATUS_INVALID, "lines " TOO_MANY_PARTS_TEXT ".");
    result.reply->field = "lines";
    return result;
}

static List unnamed_lines(const OrderCall *call, List edits)
{
    List lines = {0};
    EACH (const Edit, edit, edits)
        if (!edit->wanted)
            list_append(&lines, &call->context->arena, edit->line);
    return lines;
}

static int64_t shortest_hold_seconds(const OrderCall *call)
{
    int64_t seconds = MAX_SECONDS;
    EACH (const char, name, call->request->events) {
        const Event *event = order_event(call, name);
        if (event->presence == EVENT_PRESENT)
            seconds = MIN_OF(seconds, event->row.settings.hold_seconds);
    }
    return seconds;
}

/* An order that a backlog has kept live past its end gets a new time too, as an expired one does.
 * Otherwise a new line's hold would be over as it is made. */
static void set_time(const OrderCall *call, State state)
{
    Context *context = call->context;
    OrderRow *row = &call->order->row;
    if (!row->version)
        SET(context, row->hold_seconds, shortest_hold_seconds(call));
    int64_t seconds = call->request->seconds;
    if (seconds || state != STATE_HELD || time_has_come(row->expires_ms, context->now_ms))
        SET(context, row->expires_ms,
            MAX_OF(row->expires_ms,
                   context->now_ms + (seconds ? seconds : row->hold_seconds) * SECOND_MS));
    SET(context, row->state, STATE_HELD);
}

static bool is_same_code(Event *event, const OrderLine *old, const Request *wanted)
{
    Spelled code = {old->code, old->code ? text_fold(event->arena, old->code) : NULL};
    return text_equals(event_key(event, code), event_key(event, wanted->code));
}

/* The new line's part in that event, or NULL. */
static OrderPart *successor_of(const Edit *edit, const FoundPart *old)
{
    EACH (OrderPart, part, edit->line->parts)
        if (strcmp(part->event, old->part->event) == 0)
            return is_same_code(old->event, edit->old, edit->wanted) ? part : NULL;
    return NULL;
}

/* Hands the old line's registrations on to the new line, and cancels those that it cannot use. */
static Outcome keep_parts(const OrderCall *call, Edit *edit)
{
    Context *context = call->context;
    EACH (const FoundPart, old, order_own_parts(call, edit->old)) {
        const RegistrationRow *row = &old->registration->row;
        OrderPart *successor = successor_of(edit, old);
        list_append(&edit->rows_before, &context->arena, ARENA_CLONE(&context->arena, *row));
        if (successor)
            *successor = (OrderPart){successor->event, row->name, row->quantity};
        else if (transition_to(context, old->event, old->registration, STATE_CANCELLED) != DECIDED)
            return NEEDS_ROWS;
    }
    return DECIDED;
}

/* The first parts keep their places. Picked seats shrink as they are picked anew. */
static Outcome give_up_surplus(const OrderCall *call, const Edit *edit)
{
    int64_t left = edit->wanted->rare->seats.count ? MAX_QUANTITY : edit->wanted->quantity;
    EACH (const FoundPart, found, order_own_parts(call, edit->line)) {
        RegistrationRow next = found->registration->row;
        if (next.state != STATE_HELD)
            continue;
        found->part->quantity = next.quantity = MIN_OF(next.quantity, left);
        left -= next.quantity;
        Outcome outcome = next.quantity ? transition_apply(call->context, found->event,
                                                           found->registration, next, 0)
                                        : drop_part(call->context, *found);
        if (outcome != DECIDED)
            return outcome;
    }
    return DECIDED;
}

/* A line that stays as it is still follows the order's time and user. */
static Result renew_line(const OrderCall *call, const OrderLine *line)
{
    EACH (const FoundPart, found, order_own_parts(call, line)) {
        Grant grant = {found->registration, found->registration->row,
                       line->overrides | WAIVE_WINDOW};
        grant.next.expires_ms = call->order->row.expires_ms;
        if (call->request->user.spelling && !grant.next.user_key)
            owners_set_first_user(call->context, found->event, &grant.next, call->request->user);
        if (!registration_rows_equal(&grant.next, &found->registration->row))
            PASS_OR_RETURN(grant_places(call->context, found->event, &grant));
    }
    return passed();
}

/* The names of new parts number the request's own lines first, and then the others. */
static Result fill_lines(const OrderCall *call, Terms terms, List edits)
{
    Result whole = passed();
    uint32_t number = call->request->steps.count;
    EACH (const Edit, edit, edits) {
        size_t mark = journal_mark(&call->context->journal);
        Result result = passed();
        number += !edit->wanted;
        if (edit->wanted && edit->wanted->quantity)
            result = fill_line(call, terms, edit->line, edit->wanted);
        else if (!edit->wanted && order_line_has_expired(call, edit->line))
            result = refill_line(call, terms, edit->line, number);
        else if (!edit->wanted)
            result = renew_line(call, edit->line);
        order_end_line(call, &whole, edit->line->name, mark, result);
    }
    return whole;
}

static bool names_same_events(const OrderLine *a, const OrderLine *b)
{
    if (a->parts.count != b->parts.count || a->is_split != b->is_split)
        return false;
    EACH (const OrderPart, part, a->parts)
        if (strcmp(part->event, ((const OrderPart *)b->parts.items[part_index])->event) != 0)
            return false;
    return true;
}

/* Whether the buyer now gets something else. How a split line is shared out does not count. */
static bool changes_line(const OrderCall *call, const Edit *edit)
{
    const OrderLine *line = edit->line, *old = edit->old;
    if (!old || !line->parts.count)
        return old || line->parts.count;
    if (edit->was_broken || !names_same_events(line, old) || line->is_coupon != old->is_coupon ||
        order_line_quantity(line) != order_line_quantity(old))
        return true;
    const FoundPart *first = order_own_parts(call, line).items[0];
    const RegistrationRow *now = &first->registration->row, *before = edit->rows_before.items[0];
    return !is_same_code(first->event, old, edit->wanted) ||
           !text_equals(now->options, before->options) || !text_equals(now->data, before->data) ||
           !text_equals(now->seats, before->seats);
}

static void store_lines(const OrderCall *call, List edits)
{
    Context *context = call->context;
    List lines = {0};
    bool has_changed = false;
    EACH (const Edit, edit, edits) {
        has_changed |= edit->wanted && changes_line(call, edit);
        if (edit->line->parts.count)
            list_append(&lines, &context->arena, edit->line);
    }
    SET(context, call->order->lines, lines);
    ADD(context, call->order->row.version, has_changed);
}

static Result check_editable(const OrderCall *call, State state, List edits)
{
    PASS_OR_RETURN(check_events_exist(call));
    PASS_OR_RETURN(check_size(call, edits));
    if (state == STATE_CONFIRMED || state == STATE_CANCELLED)
        return order_refuse_state(call, "This order has ended, and cannot be edited.");
    PASS_OR_RETURN(check_user(call));
    return state == STATE_EXPIRED ? order_check_unbroken(call, unnamed_lines(call, edits))
                                  : passed();
}

static Result set_order(const OrderCall *call)
{
    Spelled user = call->request->user;
    Terms terms = {STATE_HELD, 0, user.spelling ? user : order_user(call), user.spelling != NULL};
    State state = order_state(call);
    List edits = plan_edits(call);
    PASS_OR_RETURN(check_editable(call, state, edits));
    ADD(call->context, call->order->row.restarts, restarts(call));
    set_time(call, state);
    EACH (Edit, edit, edits) {
        if (!edit->wanted || !edit->old)
            continue;
        edit->was_broken = order_line_is_broken(call, edit->old);
        if (keep_parts(call, edit) != DECIDED || give_up_surplus(call, edit) != DECIDED)
            return needs_rows();
    }
    PASS_OR_RETURN(fill_lines(call, terms, edits));
    store_lines(call, edits);
    return order_describe(call);
}

const OpRules ORDER_LINE_OP = {
    "a line",
    OP_HAS_NO_EVENT,
    FIELD(EVENT) | FIELD(EVENTS) | FIELD(LINE_QUANTITY) | FIELD(MIN_QUANTITY) | FIELD(OPTIONS) |
        FIELD(DATA) | FIELD(OVERRIDE) | FIELD(CODE) | FIELD(COUPON) | FIELD(PRIORITY) |
        FIELD(SEATS) | FIELD(TOGETHER),
    .complete = complete_line,
};

const OpRules SET_ORDER_OP = {
    "set_order",
    OP_HAS_NO_EVENT | OP_MAY_REGISTER | OP_MAY_BE_DRY_RUN,
    ORDER_FIELDS | FIELD(LINES) | FIELD(USER) | FIELD(SECONDS),
    FIELD(ORDER) | FIELD(LINES),
    .decide_order = set_order,
};
