#include "rules/operations/operation.h"

#include "rules/changes.h"
#include "rules/ids/requests.h"
#include "rules/operations/archiving.h"
#include "rules/operations/cancellation.h"
#include "rules/operations/erasure.h"
#include "rules/places/recount.h"
#include "rules/result.h"

/* A page that searches looks at up to this many rows for each that it may bring. */
#define ROWS_SEARCHED_PER_ROW 20

static const OperationKind *const KINDS[] = {&CANCELLATION, &ERASURE, &ARCHIVING};

typedef struct Operation {
    const Need *need;
    const OperationKind *kind;
    OperationRow row;
    const OperationRow *stored;
    const Need *page;
    List items;    /* What the page brought. */
    uint32_t next; /* The index of the first item that is not done. */
} Operation;

static const OperationKind *kind_named(const char *op)
{
    size_t i = 0;
    while (strcmp(KINDS[i]->op, op) != 0)
        REQUIRE(++i < COUNT_OF(KINDS));
    return KINDS[i];
}

static void receive_operation(Context *context, const Need *need, const void *row)
{
    Operation *operation = need->event->operation;
    operation->stored = arena_clone(&context->arena, row, sizeof(OperationRow));
    operation->row = *operation->stored;
    operation->kind = kind_named(operation->row.op);
}

bool operation_need(Context *context, Event *event)
{
    return event->stored->has_operation &&
           need_once(context, &EVENT_PART(event, operation)->need,
                     (Need){NEED_OPERATION, .event = event, .receive = receive_operation,
                            .least_rows = 1});
}

void operation_recount(Event *event)
{
    if (event->stored->has_operation)
        recount_mend(event, "operations under way", NULL, &event->row.has_operation,
                     event->operation->stored != NULL);
}

bool operation_skips_prefetching(const Event *event)
{
    const Operation *operation = event->operation;
    return operation && (!need_is_loaded(operation->need) ||
                         (operation->kind && operation->kind->skips_prefetching));
}

void operation_begin(Context *context, Event *event, OperationRow row)
{
    const OperationKind *kind = kind_named(context->cause.name);
    row.op = kind->op;
    row.request_id = context->cause.request_id;
    row.fingerprint = context->cause.fingerprint;
    row.stage = kind->first_stage;
    Operation *operation = EVENT_PART(event, operation);
    *operation = (Operation){operation->need, kind, row, operation->stored};
    event->row.has_operation = event->needs_commit = true;
}

static const Stage *stage_of(const Operation *operation)
{
    return &operation->kind->stages[operation->row.stage - operation->kind->first_stage];
}

static void receive_copy_of_row(Context *context, const Need *need, const void *row)
{
    size_t bytes = stage_of(need->event->operation)->row_bytes;
    list_append(need->owner, &context->arena, arena_clone(&context->arena, row, bytes));
}

static void ask_for_page(Context *context, Event *event, Operation *operation, const Stage *stage)
{
    const OperationRow *row = &operation->row;
    int64_t limit = MIN_OF(context_maintenance_left(context),
                           MAX_OF(context->budget.maintenance / context->event_count, 2));
    Need page = {stage->kind,
                 .event = event,
                 .receive = stage->receive ? stage->receive : receive_copy_of_row,
                 .owner = &operation->items,
                 .from = row->done_to + 1,
                 .to = stage->searches ? row->done_to + ROWS_SEARCHED_PER_ROW * limit : INT64_MAX,
                 .limit = limit};
    if (operation->kind->narrow)
        operation->kind->narrow(row, &page);
    operation->items = (List){0};
    operation->next = 0;
    operation->page = need_add(context, page);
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
             stage->need && i < operation->items.count && context_may_prefetch(context); i++)
            stage->need(context, event, operation->items.items[i]);
        return NEEDS_ROWS;
    }
    return DECIDED;
}

/* One page to a transaction, because the next would be read from before this one's changes. */
static Outcome advance_stage(Context *context, Event *event, Operation *operation)
{
    const Stage *stage = stage_of(operation);
    /* A stage must read what the stage before it wrote. */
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
    operation->row.done_to_key = NULL;
    operation->row.stage++;
    return DECIDED;
}

static void finish(Context *context, Event *event, const Operation *operation)
{
    Reply *reply = reply_new(event, STATUS_OK, NULL);
    if (operation->kind->finish)
        operation->kind->finish(event, &operation->row, reply);
    bool has_changed = operation->row.done_count || operation->kind == &CANCELLATION;
    requests_remember(context, event, reply, has_changed ? &(KeptFor){event} : NULL);
    context_settle(context, DECIDED);
}

Outcome operation_advance(Context *context, Event *event)
{
    if (!event->row.has_operation)
        return DECIDED;
    Operation *operation = event->operation;
    const OperationRow *row = &operation->row;
    context->cause = (Cause){row->op, row->request_id, row->fingerprint};
    int64_t end = operation->kind->first_stage + operation->kind->stage_count;
    while (row->stage < end) {
        Outcome outcome = advance_stage(context, event, operation);
        if (outcome != DECIDED)
            return outcome;
    }
    finish(context, event, operation);
    event->row.has_operation = false;
    return DECIDED;
}

void operation_write(Context *context, Event *event)
{
    const Operation *operation = event->operation;
    if (!operation || !operation->kind)
        return;
    if (!event->row.has_operation)
        changes_write_row(context, event, TABLE_OPERATIONS, NULL, operation->stored);
    else if (!operation->stored ||
             memcmp(&operation->row, operation->stored, sizeof(OperationRow)) != 0)
        changes_write_row(context, event, TABLE_OPERATIONS, &operation->row, operation->stored);
}
