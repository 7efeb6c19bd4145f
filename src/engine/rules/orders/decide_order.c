#include "rules/orders/decide_order.h"

#include <xxhash.h>

#include "rules/ids/ids.h"
#include "rules/kinds/kind.h"
#include "rules/ops/op.h"
#include "rules/orders/fill_line.h"
#include "rules/places/users.h"

/* NULL unless the call has the event, and its rows can be asked for. */
static Event *loaded_event(const OrderCall *call, const char *name)
{
    Event *event = order_event(call, name);
    return event && event->presence == EVENT_PRESENT && !event->is_postponed ? event : NULL;
}

static void prefetch_for_part(const OrderCall *call, Event *event, const RegistrationRow *row)
{
    Request confirm = {OP_CONFIRM, .registration = row->name, .rare = &NO_RARE_FIELDS};
    kind_need_items(call->context, event, row);
    if (row->state == STATE_EXPIRED && call->request->rules->flags & OP_MAY_REGISTER)
        users_need(call->context, event, row->user_key);
    if (call->request->op == OP_CONFIRM_ORDER && event->kind->prefetch)
        event->kind->prefetch(call->context, event, &confirm);
}

static bool need_parts(const OrderCall *call, bool prefetches)
{
    bool needs_rows_now = false;
    EACH (const OrderLine, line, call->order->lines) {
        EACH (const OrderPart, part, line->parts) {
            Event *event = part->registration ? loaded_event(call, part->event) : NULL;
            if (!event)
                continue;
            needs_rows_now |= registrations_need(call->context, event, part->registration);
            const Registration *found = registrations_find(event, part->registration);
            if (found && prefetches)
                prefetch_for_part(call, event, &found->row);
        }
    }
    return needs_rows_now;
}

static void prefetch_for_line(const OrderCall *call, const Request *line, Spelled user)
{
    EACH (const char, name, line->events) {
        Event *event = loaded_event(call, name);
        if (!event)
            continue;
        users_need(call->context, event, event_key(event, user));
        if (event->kind->prefetch)
            event->kind->prefetch(call->context, event, line);
        if (call->looks_up_ids)
            ids_need(call->context, event, order_new_part_name(call, line->number, name_index),
                     true);
    }
}

void decide_order_prefetch(const OrderCall *call)
{
    const Request *request = call->request;
    if (order_need(call->context, call->order))
        return;
    if (call->looks_up_ids && !(request->rules->flags & OP_ONLY_READS))
        order_need_record(call->context, call->order, request->id);
    if (need_parts(call, true) || !request->events.count)
        return;
    Spelled user = request->user.spelling ? request->user : order_user(call);
    EACH (const Request, line, request->steps)
        prefetch_for_line(call, line, user);
}

bool decide_order_need_parts(const OrderCall *call)
{
    return need_parts(call, false);
}

List decide_order_missing_events(const OrderCall *call)
{
    List missing = {0};
    EACH (const OrderLine, line, call->order->lines) {
        bool may_be_split = line->is_split && call->request->rules->flags & OP_MAY_REGISTER &&
                            order_line_has_expired(call, line);
        EACH (const OrderPart, part, line->parts)
            if ((part->registration || may_be_split) && !order_event(call, part->event))
                list_append(&missing, &call->context->arena, part->event);
    }
    return missing;
}

void order_add_meaning(Buffer *meaning, const Request *request)
{
    fields_add_meaning(meaning, request, request->rules->name, false);
    EACH (const Request, line, request->steps) {
        Request uniform = *line;
        uniform.rare = line->rare ? line->rare : &NO_RARE_FIELDS;
        uniform.stated &= ~FIELD(LINE_QUANTITY);
        fields_add_meaning(meaning, &uniform, line->line, false);
    }
}

static int64_t fingerprint_of(Context *context, const Request *request)
{
    Buffer *meaning = &context->scratch;
    buffer_clear(meaning);
    order_add_meaning(meaning, request);
    return (int64_t)(XXH3_64bits(meaning->bytes, meaning->length) >> 1);
}

static bool has_sums_of_guard(const OrderCall *call, const OnlyIf *only_if)
{
    LineView sums = {0};
    EACH (const OrderLine, line, only_if->stated ? call->order->lines : (List){0})
        order_count_line(call, line, &sums);
    return (!(only_if->stated & CONDITION(QUANTITY)) || only_if->quantity == sums.quantity) &&
           (!(only_if->stated & CONDITION(REDEEMED)) || only_if->redeemed == sums.redeemed);
}

static Result check_guard(const OrderCall *call)
{
    const OnlyIf *only_if = &call->request->rare->only_if;
    int64_t version = call->order->row.version;
    bool has_version = !(only_if->stated & CONDITION(VERSION)) || only_if->version == version;
    bool has_sums = has_sums_of_guard(call, only_if);
    bool makes_order = call->request->events.count && has_version && has_sums && !only_if->states;
    if (!version && !makes_order)
        return order_refuse(call, STATUS_UNKNOWN_ORDER, "There is no such order.");
    if (only_if->states && !(only_if->states >> order_state(call) & 1))
        return order_refuse_state(call, "Its state is not one that only_if allows.");
    if (!has_version)
        return order_refuse_state(call, "Its version is not the one in only_if.");
    return has_sums ? passed()
                    : order_refuse_state(call, "Its quantity or redeemed is not that in only_if.");
}

static Result decide_afresh(const OrderCall *call)
{
    if (request_is_late(call->request, call->context->now_ms))
        return order_refuse(call, STATUS_TOO_LATE, TOO_LATE_TEXT);
    PASS_OR_RETURN(check_guard(call));
    Result result = call->request->rules->decide_order(call);
    if (result.outcome != DECIDED || reply_is_refusal(result.reply))
        journal_undo(&call->context->journal);
    return result;
}

static void hide_person(Context *context, const Reply *reply)
{
    EACH (const LineView, line, reply->order_view->lines) {
        EACH (Reply, part, line->parts) {
            if (!part->registration_view)
                continue;
            RegistrationView *view = ARENA_CLONE(&context->arena, *part->registration_view);
            view->user = view->data = NULL;
            part->registration_view = view;
            part->codes = (List){0};
        }
    }
}

static bool names_present_user(const OrderCall *call)
{
    Spelled named = call->request->user;
    return named.spelling && text_equals(named.spelling, order_user(call).spelling);
}

static Result replay_success(const OrderCall *call, const RecordRow *record)
{
    Result result = order_describe(call);
    if (result.outcome == DECIDED && order_has_restarted_since(call->order, record) &&
        !names_present_user(call))
        hide_person(call->context, result.reply);
    return result;
}

static Result replay(const OrderCall *call, const RecordRow *record)
{
    Context *context = call->context;
    context->met_unexpected_repeat |= !call->looks_up_ids;
    if (record->fingerprint != context->cause.fingerprint)
        return order_refuse(call, STATUS_ID_CONFLICT, "This id was used for a different request.");
    Result result = record->refused ? decided(ARENA_CLONE(&context->arena, *record->reply))
                                    : replay_success(call, record);
    if (result.outcome == DECIDED)
        result.reply->replayed = true;
    return result;
}

static bool is_remembered(const Reply *reply)
{
    return reply->status != STATUS_INVALID && reply->status != STATUS_UNKNOWN_EVENT &&
           reply->status != STATUS_ID_CONFLICT;
}

/* An id that is assumed to be new is checked by the key of the record that it gets. One that gets
 * no record has to be looked up after all. */
static Result decide_once(const OrderCall *call)
{
    Context *context = call->context;
    const Request *request = call->request;
    if (call->looks_up_ids && order_need_record(context, call->order, request->id))
        return needs_rows();
    context->cause = (Cause){request->rules->name, request->id, fingerprint_of(context, request)};
    const RecordRow *record = order_find_record(call->order, request->id);
    if (record)
        return replay(call, record);
    Result result = decide_afresh(call);
    if (result.outcome != DECIDED)
        return result;
    if (!is_remembered(result.reply) || context->is_dry_run)
        return order_need_record(context, call->order, request->id) ? needs_rows() : result;
    order_remember(context, call->order, result.reply);
    return result;
}

Result decide_order(const OrderCall *call)
{
    return call->request->rules->flags & OP_ONLY_READS ? decide_afresh(call) : decide_once(call);
}
