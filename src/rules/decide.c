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

static Reply *from_part(const Entry *entry, uint32_t index, Reply *reply)
{
    if (entry->request->op == OP_ALL)
        reply->step = index + 1;
    return reply;
}

/* A reply about the request as a whole. */
static Reply *overall(const Entry *entry, Status status, const char *message)
{
    Reply *reply = report_refusal(entry->events[0], status, message);
    reply->event = entry->request->event;
    return reply;
}

static Reply *check_events_exist(const Entry *entry)
{
    EACH (const Request, part, entry->request->parts) {
        Event *event = entry->events[part_index];
        if (event->presence == EVENT_ABSENT && part->op != OP_SET_EVENT && part->op != OP_RESTOCK)
            return from_part(
                entry, part_index,
                report_refusal(event, STATUS_UNKNOWN_EVENT, "There is no such event."));
    }
    return NULL;
}

static void recall_id(const Entry *entry, Event *event, int64_t fingerprint, Past *past)
{
    Name *name = event_name(event, entry->request->id);
    past->is_known &= ids_has_id(event, name);
    if (!name->record && !name->registration)
        return;
    past->is_repeat = true;
    past->first_reply = name->record ? name->record->reply : NULL;
    if (fingerprint != (name->record ? name->record->fingerprint : name->registration->fingerprint))
        past->conflict =
            overall(entry, STATUS_ID_CONFLICT, "This id was used for a different request.");
}

static void recall_step_names(const Entry *entry, Past *past)
{
    EACH (const Request, step, entry->request->parts) {
        if (!op_registers(step->op))
            continue;
        Event *event = entry->events[step_index];
        Name *name = event_name(event, step->id);
        past->is_known &= ids_has_id(event, name);
        if (!past->conflict && (name->record || name->registration))
            past->conflict = from_part(
                entry, step_index,
                report_refusal(event, STATUS_ID_CONFLICT, "This step's name is already taken."));
    }
}

static Past recall(const Entry *entry, int64_t fingerprint)
{
    Past past = {.is_known = true};
    for (uint32_t i = 0; i < entry->request->parts.count; i++)
        recall_id(entry, entry->events[i], fingerprint, &past);
    if (!past.is_repeat && entry->request->op == OP_ALL)
        recall_step_names(entry, &past);
    return past;
}

/* The waitlist is not served between steps, so a step can take what an earlier one freed. */
static Reply *run_parts(const Entry *entry, bool only_report)
{
    Book *book = entry->events[0]->book;
    Reply *whole = entry->request->op == OP_ALL ? overall(entry, STATUS_OK, NULL) : NULL;
    EACH (const Request, part, entry->request->parts) {
        Rule *rule = only_report ? RULES[part->op].report : RULES[part->op].decide;
        Reply *reply = rule(entry->events[part_index], part);
        if (!reply || !whole)
            return reply;
        if (reply_is_refusal(reply) && !only_report)
            return from_part(entry, part_index, reply);
        list_append(&whole->steps, &book->arena, reply);
    }
    return whole;
}

static Reply *replay(const Entry *entry, const Reply *first)
{
    Reply *reply;
    if (first && reply_is_refusal(first)) {
        reply = ARENA_NEW(&entry->events[0]->book->arena, Reply);
        *reply = *first;
    } else {
        reply = run_parts(entry, true);
        if (!reply)
            return NULL;
        reply->codes_added = first ? first->codes_added : NULL;
    }
    reply->replayed = true;
    return reply;
}

static Reply *decide_afresh(const Entry *entry)
{
    Book *book = entry->events[0]->book;
    int64_t deadline_ms = entry->request->deadline_ms;
    if (deadline_ms != NONE && book->now_ms > deadline_ms)
        return overall(entry, STATUS_TOO_LATE, "The deadline passed before this was decided.");

    Reply *reply = run_parts(entry, false);
    if (reply && !reply_is_refusal(reply))
        journal_keep(&book->journal);
    else
        journal_undo(&book->journal);
    return reply;
}

const Reply *decide(const Entry *entry)
{
    const Reply *reply = check_events_exist(entry);
    if (reply)
        return reply;
    if (!op_changes(entry->request->op))
        return decide_afresh(entry);

    int64_t fingerprint = ids_fingerprint(entry);
    Past past = recall(entry, fingerprint);
    if (!past.is_known)
        return NULL;
    if (past.conflict || past.is_repeat) {
        entry->events[0]->book->met_known_id = true;
        return past.conflict ? past.conflict : replay(entry, past.first_reply);
    }

    reply = decide_afresh(entry);
    if (reply && reply->status != STATUS_INVALID)
        ids_remember(entry, fingerprint, reply);
    return reply;
}
