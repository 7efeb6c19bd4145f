#include "rules/places/timers.h"

static void receive_due(Context *context, const Need *need, const void *row)
{
    DueTimers *due = need->owner;
    list_append(&due->timers, &context->arena, arena_clone(&context->arena, row, sizeof(TimerRow)));
}

static void receive_next(Context *context, const Need *need, const void *row)
{
    (void)context;
    ((DueTimers *)need->owner)->later_ms = ((const TimerRow *)row)->due_ms;
}

/* The last timer of a full page is not chosen. It only shows that there are more. */
static void choose(Context *context, DueTimers *due)
{
    due->are_chosen = true;
    EACH (const TimerRow, timer, due->timers) {
        if (timer_index + 1 == due->page->limit || !context_maintenance_left(context)) {
            due->later_ms = timer->due_ms;
            due->timers.count = timer_index;
            return;
        }
        context_spend(context, (Budget){.maintenance = timer->last - timer->first + 1});
    }
}

bool timers_need_due(Context *context, Event *event, DueTimers *due, NeedKind kind,
                     int64_t first_ms, int64_t last_ms)
{
    if (!due->page) {
        int64_t share = MAX_OF(context->budget.maintenance / context->event_count, 2);
        due->later_ms = NONE;
        due->page =
            need_add(context, (Need){kind, .event = event, .receive = receive_due, .owner = due,
                                     .from = first_ms, .to = last_ms, .limit = share + 1});
        due->next =
            need_add(context, (Need){kind, .event = event, .receive = receive_next, .owner = due,
                                     .from = last_ms + 1, .to = INT64_MAX, .limit = 1});
    }
    if (due->page->is_loaded && !due->are_chosen)
        choose(context, due);
    return !due->are_chosen;
}

bool timers_need_rows(Context *context, DueTimers *due, Need need)
{
    if (!due->rows_need) {
        EACH (const TimerRow, timer, due->timers) {
            need.from = timer->first;
            need.to = timer->last;
            need.limit = timer->last - timer->first + 1;
            due->rows_need = need_add(context, need);
        }
    }
    return due->rows_need && !due->rows_need->is_loaded;
}

void timers_finish(Context *context, Event *event, DueTimers *due, TableId table, int64_t *next_ms)
{
    EACH (const TimerRow, timer, due->timers)
        changes_write_row(context, event, table, NULL, timer);
    *next_ms = due->later_ms;
    due->is_done = true;
    if (due->timers.count)
        context_settle(context, DECIDED);
}

TimerRow *timers_add(Context *context, Event *event, TableId table, TimerRow timer,
                     int64_t *next_ms)
{
    TimerRow *added = ARENA_CLONE(&context->arena, timer);
    changes_write_row(context, event, table, added, NULL);
    *next_ms = earlier_of(*next_ms, timer.due_ms);
    return added;
}
