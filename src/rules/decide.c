#include "rules/decide.h"

#include "rules/ids.h"
#include "rules/ops.h"
#include "rules/report.h"

typedef Reply *Rule(Event *event, const Request *request);

static const struct {
    Rule *decide;
    Rule *report; /* How things stand now, for a success that comes again. */
} RULES[OP_COUNT] = {
    [OP_REGISTER] = {op_register, op_get_registration},
    [OP_HOLD] = {op_register, op_get_registration},
    [OP_CONFIRM] = {op_confirm, op_get_registration},
    [OP_EXTEND] = {op_extend, op_get_registration},
    [OP_RELEASE] = {op_release, op_get_registration},
    [OP_CANCEL] = {op_cancel, op_get_registration},
    [OP_REDEEM] = {op_redeem, op_get_code},
    [OP_GET_REGISTRATION] = {op_get_registration},
    [OP_GET_CODE] = {op_get_code},
    [OP_GET_EVENT] = {op_get_event},
    [OP_SET_EVENT] = {op_set_event, op_get_event},
    [OP_RESTOCK] = {op_restock, op_get_event},
    [OP_ADD_CODES] = {op_add_codes, op_get_event},
};

/* What the ids of a request have been used for before. */
typedef struct {
    bool is_known; /* Otherwise rows are wanted. */
    bool is_repeat;
    const Reply *first_reply; /* NULL if a registration's row is the record. */
    Reply *conflict;
} Past;

static Reply *from_part(const BatchItem *item, uint32_t index, Reply *reply)
{
    if (item->request->op == OP_ALL)
        reply->step = index + 1;
    return reply;
}

/* A reply about the request as a whole. */
static Reply *overall(const BatchItem *item, Status status, const char *message)
{
    Reply *reply = report_refusal(item->events[0], status, message);
    reply->event = item->request->event;
    return reply;
}

static Reply *check_events_exist(const BatchItem *item)
{
    EACH (const Request, part, item->request->parts) {
        Event *event = item->events[part_index];
        if (event->presence == EVENT_ABSENT && part->op != OP_SET_EVENT && part->op != OP_RESTOCK)
            return from_part(
                item, part_index,
                report_refusal(event, STATUS_UNKNOWN_EVENT, "There is no such event."));
    }
    return NULL;
}

static void recall_id(const BatchItem *item, Event *event, int64_t fingerprint, Past *past)
{
    Name *name = event_name(event, item->request->id);
    past->is_known &= ids_has_id(event, name);
    if (!name->record && !name->registration)
        return;
    past->is_repeat = true;
    past->first_reply = name->record ? name->record->reply : NULL;
    if (fingerprint != (name->record ? name->record->fingerprint : name->registration->fingerprint))
        past->conflict =
            overall(item, STATUS_ID_CONFLICT, "This id was used for a different request.");
}

static void recall_step_names(const BatchItem *item, Past *past)
{
    EACH (const Request, step, item->request->parts) {
        if (!op_registers(step->op))
            continue;
        Event *event = item->events[step_index];
        Name *name = event_name(event, step->id);
        past->is_known &= ids_has_id(event, name);
        if (!past->conflict && (name->record || name->registration))
            past->conflict = from_part(
                item, step_index,
                report_refusal(event, STATUS_ID_CONFLICT, "This step's name is already taken."));
    }
}

static Past recall(const BatchItem *item, int64_t fingerprint)
{
    Past past = {.is_known = true};
    for (uint32_t i = 0; i < item->request->parts.count; i++)
        recall_id(item, item->events[i], fingerprint, &past);
    if (!past.is_repeat && item->request->op == OP_ALL)
        recall_step_names(item, &past);
    return past;
}

/* The waitlist is not served between steps, so a step can take what an earlier one freed. */
static Reply *run_parts(const BatchItem *item, bool only_report)
{
    Batch *batch = item->events[0]->batch;
    Reply *whole = item->request->op == OP_ALL ? overall(item, STATUS_OK, NULL) : NULL;
    EACH (const Request, part, item->request->parts) {
        Rule *rule = only_report ? RULES[part->op].report : RULES[part->op].decide;
        Reply *reply = rule(item->events[part_index], part);
        if (!reply || !whole)
            return reply;
        if (reply_is_refusal(reply) && !only_report)
            return from_part(item, part_index, reply);
        list_append(&whole->steps, &batch->arena, reply);
    }
    return whole;
}

static Reply *replay(const BatchItem *item, const Reply *first)
{
    Reply *reply;
    if (first && reply_is_refusal(first)) {
        reply = ARENA_NEW(&item->events[0]->batch->arena, Reply);
        *reply = *first;
    } else {
        reply = run_parts(item, true);
        if (!reply)
            return NULL;
        reply->codes_added = first ? first->codes_added : NULL;
    }
    reply->replayed = true;
    return reply;
}

static Reply *decide_afresh(const BatchItem *item)
{
    Batch *batch = item->events[0]->batch;
    int64_t deadline_ms = item->request->deadline_ms;
    if (deadline_ms != NONE && batch->now_ms > deadline_ms)
        return overall(item, STATUS_TOO_LATE, "The deadline passed before this was decided.");

    Reply *reply = run_parts(item, false);
    if (reply && !reply_is_refusal(reply))
        journal_keep(&batch->journal);
    else
        journal_undo(&batch->journal);
    return reply;
}

const Reply *decide(const BatchItem *item)
{
    const Reply *reply = check_events_exist(item);
    if (reply)
        return reply;
    if (!op_changes(item->request->op))
        return decide_afresh(item);

    int64_t fingerprint = ids_fingerprint(item);
    Past past = recall(item, fingerprint);
    if (!past.is_known)
        return NULL;
    if (past.conflict || past.is_repeat) {
        item->events[0]->batch->met_known_id = true;
        return past.conflict ? past.conflict : replay(item, past.first_reply);
    }

    reply = decide_afresh(item);
    if (reply && reply->status != STATUS_INVALID)
        ids_remember(item, fingerprint, reply);
    return reply;
}
