#include "rules/context.h"

Outcome context_settle(Context *context, Outcome outcome)
{
    if (outcome == DECIDED || outcome == NEEDS_COMMIT) {
        journal_keep(&context->journal);
        context->has_progressed = true;
    } else {
        journal_undo(&context->journal);
    }
    return outcome;
}

Outcome context_settle_maintenance(Context *context, Outcome outcome)
{
    context->spent.maintenance += outcome == DECIDED;
    return context_settle(context, outcome);
}

void context_spend(Context *context, Budget amounts)
{
    context->spent.maintenance += amounts.maintenance;
    context->spent.bytes += amounts.bytes;
    context->spent.searching += amounts.searching;
}

int64_t context_spent_bytes(const Context *context)
{
    return context->spent.bytes + (int64_t)context->arena.total_bytes;
}

bool context_is_spent(const Context *context)
{
    const Budget *budget = &context->budget;
    const Budget *spent = &context->spent;
    return (context->has_progressed || context->needs.count) &&
           (spent->rows > budget->rows || spent->searching > budget->searching ||
            context_spent_bytes(context) > budget->bytes);
}

int64_t context_maintenance_left(const Context *context)
{
    int64_t left = context->budget.maintenance - context->spent.maintenance;
    return context_is_spent(context) ? 0 : MAX_OF(left, 0);
}

bool context_may_prefetch(const Context *context)
{
    return context->spent.rows < context->budget.rows / 2 &&
           context_spent_bytes(context) < (context->budget.bytes + context->event_bytes) / 2;
}

const char *context_keep_scratch(Context *context)
{
    return arena_copy(&context->arena, buffer_text(&context->scratch), context->scratch.length);
}
