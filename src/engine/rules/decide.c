#include "rules/decide.h"

#include <xxhash.h>

#include "base/text.h"
#include "rules/changes.h"
#include "rules/ids/carts.h"
#include "rules/ids/deletion.h"
#include "rules/ids/id_filter.h"
#include "rules/ids/ids.h"
#include "rules/ids/retention.h"
#include "rules/kinds/kind.h"
#include "rules/operations/operation.h"
#include "rules/ops/steps.h"
#include "rules/ops/steps_replay.h"
#include "rules/orders/decide_order.h"

/* What the ids of a request have been used for before. */
typedef struct {
    bool needs_rows;
    bool is_repeat;
    const Reply *first_reply; /* NULL if a registration's row is the record. */
    Reply *conflict;
} Past;

static bool has_flag(const Request *request, OpFlag flag)
{
    return request->rules->flags & flag;
}

static bool may_create_event(const Request *request)
{
    return has_flag(request, OP_MAY_CREATE_EVENT) && !request->rare->never_creates;
}

/* Sets the reply's `step` to the request's top-level step that is this leaf, or contains it. */
static Reply *from_leaf(const Request *request, const Request *leaf, Reply *reply)
{
    EACH (const Request, step, request->steps)
        if (step->leaf_index <= leaf->leaf_index)
            reply->step = step->number;
    return reply;
}

int64_t decide_fingerprint(Context *context, const BatchItem *item)
{
    const char *tag = item->request->rules->fingerprint_tag;
    bool is_case_sensitive[MAX_STEPS];
    for (uint32_t i = 0; i < item->request->leaves.count; i++)
        is_case_sensitive[i] = item->events[i]->row.settings.case_sensitive;
    Buffer *meaning = &context->scratch;
    buffer_clear(meaning);
    if (tag)
        buffer_add_bytes(meaning, tag, strlen(tag) + 1);
    steps_add_meaning(meaning, item->request, is_case_sensitive);
    /* Dropping a bit keeps it clear of NONE. */
    return (int64_t)(XXH3_64bits(meaning->bytes, meaning->length) >> 1);
}

static bool need_old_id(Context *context, Event *event, const Request *request)
{
    bool may_act = event->presence == EVENT_PRESENT || may_create_event(request) ||
                   request->op == OP_DELETE_EVENT;
    return may_act && !has_flag(request, OP_ONLY_READS) &&
           deletion_need_id(context, event, request->id);
}

/* A request that a deleted event remembers must not act on a new one of that name. */
static Result check_events_exist(Context *context, const BatchItem *item)
{
    const Request *request = item->request;
    EACH (const Request, leaf, request->leaves) {
        Event *event = item->events[leaf_index];
        if (need_old_id(context, event, request))
            return needs_rows();
        OldId old_id = has_flag(request, OP_ONLY_READS)
                           ? OLD_ID_UNUSED
                           : deletion_recall_id(context, event, request->id);
        if (old_id == OLD_ID_DELETED_IT && request->op == OP_DELETE_EVENT) {
            Reply *reply = reply_new(event, STATUS_OK, NULL);
            reply->replayed = true;
            return decided(reply);
        }
        const char *bar = old_id == OLD_ID_UNUSED ? NULL : "This request's event has been deleted.";
        if (event->presence == EVENT_ABSENT && !may_create_event(request))
            bar = "There is no such event.";
        if (bar)
            return decided(from_leaf(request, leaf, reply_new(event, STATUS_UNKNOWN_EVENT, bar)));
    }
    return passed();
}

static bool is_expected_repeat(const BatchItem *item)
{
    return item->may_be_repeat || item->has_begun;
}

static bool looks_up_ids(const Context *context, const BatchItem *item)
{
    return !context->assumes_new_ids || is_expected_repeat(item) || item->request->is_dry_run;
}

static void recall_id(Context *context, const BatchItem *item, Event *event, Past *past)
{
    const char *id = item->request->id;
    past->needs_rows |= ids_need(context, event, id, looks_up_ids(context, item));
    const RecordRow *record = ids_find_record(context, event, id);
    const Registration *registration = record ? NULL : registrations_find(event, id);
    if (!record && !registration)
        return;
    past->is_repeat = true;
    if (record)
        past->first_reply = record->reply;
    if (context->cause.fingerprint !=
        (record ? record->fingerprint : registration->row.fingerprint))
        past->conflict = steps_reply(item->events, item->request, STATUS_ID_CONFLICT,
                                     "This id was used for a different request.");
}

static void recall_step_names(Context *context, const BatchItem *item, Past *past)
{
    EACH (const Request, step, item->request->leaves) {
        if (step == item->request || !op_may_register(step))
            continue;
        Event *event = item->events[step_index];
        if (looks_up_ids(context, item) || id_filter_may_have_step_names(event, item->request->id))
            past->needs_rows |= ids_need(context, event, step->id, looks_up_ids(context, item));
        if (!past->conflict &&
            (ids_find_record(context, event, step->id) || registrations_find(event, step->id)))
            past->conflict = from_leaf(
                item->request, step,
                reply_new(event, STATUS_ID_CONFLICT, "This step's name is already taken."));
    }
}

static Past recall(Context *context, const BatchItem *item)
{
    Past past = {0};
    for (uint32_t i = 0; i < item->request->leaves.count; i++)
        recall_id(context, item, item->events[i], &past);
    if (!past.is_repeat)
        recall_step_names(context, item, &past);
    return past;
}

static Result replay(Context *context, const BatchItem *item, const Reply *first)
{
    bool was_refused = first && reply_is_refusal(first);
    Result result = was_refused ? decided(ARENA_CLONE(&context->arena, *first))
                                : steps_replay(context, item->events, item->request, first);
    if (result.outcome != DECIDED)
        return result;
    result.reply->numbers = first ? first->numbers : NULL;
    result.reply->replayed = !item->has_begun;
    return result;
}

static Result decide_afresh(Context *context, const BatchItem *item)
{
    if (request_is_late(item->request, context->now_ms))
        return decided(steps_reply(item->events, item->request, STATUS_TOO_LATE, TOO_LATE_TEXT));
    Result result = steps_decide(context, item->events, item->request);
    if (result.outcome != DECIDED || reply_is_refusal(result.reply))
        journal_undo(&context->journal);
    return result;
}

static void remember(Context *context, const BatchItem *item, Reply *reply, bool has_changed)
{
    const Request *request = item->request;
    List kept_for = retention_list(context, item->events, request, has_changed);
    steps_note_for_replay(context, item->events, request, reply);
    if (op_has_steps(request->rules))
        carts_remember(context, item->events, request->leaves.count, reply,
                       retention_count_made(item->events, request), kept_for);
    else if (item->events[0]->presence == EVENT_PRESENT)
        requests_remember(context, item->events[0], reply, list_last(kept_for));
}

/* An event's notices go to the queue whose request last changed it. */
static void claim_changed_events(Context *context, uint32_t first_change)
{
    for (uint32_t i = first_change; i < context->changes.count; i++) {
        EventRow *row = &((const Change *)context->changes.items[i])->event->row;
        if (!text_equals(row->queue, context->queue))
            row->queue = context->queue;
    }
}

static Result decide_and_remember(Context *context, BatchItem *item)
{
    if (retention_need(context, item->events, item->request))
        return needs_rows();
    uint32_t first_change = context->changes.count;
    Result result = decide_afresh(context, item);
    if (result.outcome != DECIDED || result.reply->status == STATUS_INVALID || context->is_dry_run)
        return result;
    claim_changed_events(context, first_change);

    /* An operation is remembered when it ends. Its request, like a draw's, is decided again by a
     * later transaction, which answers it from the record. */
    bool has_succeeded = !reply_is_refusal(result.reply);
    if (!has_succeeded || !has_flag(item->request, OP_IS_LONG))
        remember(context, item, result.reply, context->changes.count > first_change);
    if (!has_succeeded || !has_flag(item->request, OP_IS_LONG | OP_ANSWERS_AFTER_UPKEEP))
        return result;
    item->has_begun = true;
    return (Result){NEEDS_COMMIT};
}

static Result decide_once(Context *context, BatchItem *item)
{
    context->cause = (Cause){NULL, item->request->id, decide_fingerprint(context, item)};
    Past past = recall(context, item);
    if (past.needs_rows)
        return needs_rows();
    if (!past.conflict && !past.is_repeat)
        return decide_and_remember(context, item);
    context->met_unexpected_repeat |= !is_expected_repeat(item) && !context->is_dry_run;
    return past.conflict ? decided(past.conflict) : replay(context, item, past.first_reply);
}

static void end_dry_run(Context *context, Reply *reply)
{
    context->is_dry_run = false;
    journal_undo(&context->journal);
    if (!reply || reply_is_refusal(reply))
        return;
    reply->state = status_name(reply->status);
    reply->status = STATUS_POSSIBLE;
}

static OrderCall call_of(Context *context, const BatchItem *item)
{
    return (OrderCall){context,
                       item->request,
                       item->order,
                       {(void **)item->events, item->event_count},
                       looks_up_ids(context, item)};
}

static Result decide_for_order(Context *context, BatchItem *item)
{
    OrderCall call = call_of(context, item);
    if (order_need(context, item->order) || decide_order_need_parts(&call))
        return needs_rows();
    item->missing_events = decide_order_missing_events(&call);
    if (item->missing_events.count)
        return (Result){OUT_OF_BUDGET};
    uint32_t first_change = context->changes.count;
    Result result = decide_order(&call);
    if (result.outcome == DECIDED && !context->is_dry_run)
        claim_changed_events(context, first_change);
    return result;
}

static Result decide_for_events(Context *context, BatchItem *item)
{
    PASS_OR_RETURN(check_events_exist(context, item));
    return has_flag(item->request, OP_ONLY_READS) ? decide_afresh(context, item)
                                                  : decide_once(context, item);
}

Outcome decide(Context *context, BatchItem *item)
{
    context->is_dry_run = item->request->is_dry_run;
    context->shown_options = 0;
    Result result = (item->order ? decide_for_order : decide_for_events)(context, item);
    if (context->is_dry_run)
        end_dry_run(context, result.reply);
    item->reply = result.reply;
    return context_settle(context, result.outcome);
}

static bool begins_operation(const Context *context, const BatchItem *item)
{
    const Request *request = item->request;
    return has_flag(request, OP_IS_LONG) && item->events[0]->presence == EVENT_PRESENT &&
           !item->has_begun && !request_is_late(request, context->now_ms) &&
           !requests_find_record(item->events[0], request->id);
}

/* Whether the item must wait for a later transaction, because one of its events has an operation or
 * an earlier item begins one there. Its rows are not prefetched, since each of the operation's
 * transactions would load them in vain. A waiting item holds back the later items of all its
 * events, so those events are marked too. */
static bool is_behind_operation(const Context *context, const BatchItem *item)
{
    uint32_t event_count = item->event_count;
    bool is_behind = false;
    for (uint32_t i = 0; i < event_count; i++)
        is_behind |= item->events[i]->prefetch_ended_round == context->round ||
                     (item->events[i]->operation && operation_skips_prefetching(item->events[i]));
    if (is_behind || begins_operation(context, item))
        for (uint32_t i = 0; i < event_count; i++)
            item->events[i]->prefetch_ended_round = context->round;
    return is_behind;
}

void decide_prefetch(Context *context, const BatchItem *item)
{
    if (is_behind_operation(context, item))
        return;
    if (item->order) {
        OrderCall call = call_of(context, item);
        decide_order_prefetch(&call);
        return;
    }
    const Request *request = item->request;
    bool needs_ids = looks_up_ids(context, item) && !has_flag(request, OP_ONLY_READS);
    EACH (const Request, leaf, request->leaves) {
        Event *event = item->events[leaf_index];
        if (event->presence == EVENT_LOCKED || event->is_postponed)
            continue;
        need_old_id(context, event, request);
        if (event->presence == EVENT_ABSENT)
            continue;
        if (needs_ids)
            ids_need(context, event, request->id, true);
        if (needs_ids && leaf != request && op_may_register(leaf))
            ids_need(context, event, leaf->id, true);
        if (event->kind->prefetch)
            event->kind->prefetch(context, event, leaf);
        if (leaf->rules->prefetch)
            leaf->rules->prefetch(context, event, leaf);
    }
}
