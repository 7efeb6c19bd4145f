#include "rules/parts/operation.h"

#include "rules/changes.h"
#include "rules/kinds/kind.h"
#include "rules/parts/describe.h"
#include "rules/parts/erasure.h"
#include "rules/parts/owners.h"
#include "rules/parts/requests.h"
#include "rules/parts/transition.h"
#include "rules/parts/users.h"

/* A page of live registrations looks at up to this many rows for each that it may bring. */
#define ROWS_SEARCHED_PER_ROW 20

typedef struct Operation {
    const Need *need;
    OperationRow row;
    const OperationRow *stored;
    const Need *page;
    List items;    /* The page's. */
    uint32_t next; /* The first of them that is not done. */
} Operation;

static void receive_operation(Context *context, const Need *need, const void *row)
{
    Operation *operation = need->event->operation;
    operation->stored = arena_clone(&context->arena, row, sizeof(OperationRow));
    operation->row = *operation->stored;
}

bool operation_need(Context *context, Event *event)
{
    return event->stored->has_operation &&
           need_once(context, &EVENT_PART(event, operation)->need,
                     (Need){NEED_OPERATION, .event = event, .receive = receive_operation});
}

static bool need_for_registration(Context *context, Event *event, void *registration)
{
    return kind_need_items(context, event, &((Registration *)registration)->row);
}

static Outcome cancel(Context *context, Event *event, OperationRow *operation, void *item)
{
    Registration *registration = item;
    if (transition_to(context, event, registration, STATE_CANCELLED) != DECIDED ||
        describe_in_notice(context, event, registration, "cancelled") != DECIDED)
        return NEEDS_ROWS;
    operation->done_to = registration->row.seq;
    return DECIDED;
}

static const Stage CANCELLING = {NEED_LIVE_REGISTRATIONS, registrations_receive_into_list,
                                 need_for_registration, cancel};

/* The numbers are stored. An erasure starts at 1, and cancelling an event ends there. */
#define FIRST_ERASURE_STAGE 1

static const Stage *stage_of(const OperationRow *row)
{
    return row->user_key ? &ERASURE_STAGES[row->stage - FIRST_ERASURE_STAGE] : &CANCELLING;
}

void operation_begin(Context *context, Event *event, const char *user_key, Cancels cancels)
{
    const Cause *cause = &context->cause;
    Operation *operation = EVENT_PART(event, operation);
    *operation = (Operation){.row = {cause->name, cause->request_id, cause->fingerprint, user_key,
                                     cancels, user_key ? FIRST_ERASURE_STAGE : 0},
                             .need = operation->need,
                             .stored = operation->stored};
    event->row.has_operation = event->needs_commit = true;
}

static void ask_for_page(Context *context, Event *event, Operation *operation, const Stage *stage)
{
    const OperationRow *row = &operation->row;
    int64_t limit = MIN_OF(context_maintenance_left(context),
                           MAX_OF(context->budget.maintenance / context->event_count, 2));
    int64_t to = row->user_key ? INT64_MAX : row->done_to + ROWS_SEARCHED_PER_ROW * limit;
    operation->items = (List){0};
    operation->next = 0;
    operation->page =
        need_add(context, (Need){stage->kind, .event = event, .receive = stage->receive,
                                 .owner = &operation->items, .text = row->user_key,
                                 .number = row->user_key ? owners_user_hash(row->user_key) : 0,
                                 .from = row->done_to + 1, .to = to, .limit = limit});
}

static Outcome handle_items(Context *context, Event *event, Operation *operation,
                            const Stage *stage)
{
    for (; operation->next < operation->items.count; operation->next++) {
        if (context_is_spent(context))
            return OUT_OF_BUDGET;
        void *item = operation->items.items[operation->next];
        if (context_settle_maintenance(
                context, stage->handle(context, event, &operation->row, item)) == DECIDED)
            continue;
        for (uint32_t i = operation->next + 1;
             i < operation->items.count && context_may_prefetch(context); i++)
            stage->need(context, event, operation->items.items[i]);
        return NEEDS_ROWS;
    }
    return DECIDED;
}

/* One page to a transaction, because the next would be read from before this one's changes. */
static Outcome advance_stage(Context *context, Event *event, Operation *operation)
{
    const Stage *stage = stage_of(&operation->row);
    /* Two stages may rewrite the same refusal, so the second must read what the first wrote. */
    if (!operation->page && event->needs_commit)
        return NEEDS_COMMIT;
    if (!operation->page && !context_maintenance_left(context))
        return OUT_OF_BUDGET;
    if (!operation->page)
        ask_for_page(context, event, operation, stage);
    if (!operation->page->is_loaded)
        return NEEDS_ROWS;
    Outcome outcome = handle_items(context, event, operation, stage);
    if (outcome != DECIDED)
        return outcome;
    context_settle(context, DECIDED);
    if (!need_was_last_page(operation->page))
        return NEEDS_COMMIT;
    if (operation->page->to < event->row.last_seq) {
        operation->row.done_to = operation->page->to;
        return NEEDS_COMMIT;
    }
    operation->page = NULL;
    operation->row.done_to = 0;
    operation->row.stage++;
    return DECIDED;
}

static void finish(Context *context, Event *event, const OperationRow *row)
{
    Reply *reply = reply_new(event, STATUS_OK, NULL);
    if (row->user_key) {
        reply_add_number(reply, event->arena, "erased", row->done_count);
        users_forget(event, row->user_key);
    }
    requests_remember(context, event, reply);
    context_settle(context, DECIDED);
}

Outcome operation_advance(Context *context, Event *event)
{
    if (!event->row.has_operation)
        return DECIDED;
    Operation *operation = event->operation;
    const OperationRow *row = &operation->row;
    context->cause = (Cause){row->op, row->request_id, row->fingerprint};
    int64_t end = FIRST_ERASURE_STAGE + (row->user_key ? ERASURE_STAGE_COUNT : 0);
    while (operation->stored && row->stage < end) {
        Outcome outcome = advance_stage(context, event, operation);
        if (outcome != DECIDED)
            return outcome;
    }
    if (operation->stored)
        finish(context, event, row);
    event->row.has_operation = false;
    return DECIDED;
}

void operation_write(Context *context, Event *event)
{
    const Operation *operation = event->operation;
    if (!operation)
        return;
    if (!event->row.has_operation)
        changes_write_row(context, event, TABLE_OPERATIONS, NULL, operation->stored);
    else if (!operation->stored ||
             memcmp(&operation->row, operation->stored, sizeof(OperationRow)) != 0)
        changes_write_row(context, event, TABLE_OPERATIONS, &operation->row, operation->stored);
}
