#include "rules/places/holds.h"

#include "rules/kinds/kind.h"
#include "rules/places/describe.h"
#include "rules/places/timers.h"
#include "rules/places/transition.h"

static int compare_expiry(const void *a, const void *b)
{
    const RegistrationRow *first = &(*(const Registration *const *)a)->row;
    const RegistrationRow *second = &(*(const Registration *const *)b)->row;
    return first->expires_ms != second->expires_ms ? COMPARE(first->expires_ms, second->expires_ms)
                                                   : COMPARE(first->seq, second->seq);
}

/* A hold that was extended is found early, by its old timer. If its new timer is left for the next
 * transaction, the hold must wait too, or it would expire out of turn. */
static bool has_its_turn(const Context *context, const Event *event, const RegistrationRow *hold)
{
    const DueTimers *due = event->due_holds;
    if (!holds_are_over(context, event, due->later_ms))
        return holds_are_over(context, event, hold->expires_ms);
    const TimerRow *last = list_last(due->timers);
    return hold->expires_ms == last->due_ms ? hold->seq <= last->last
                                            : hold->expires_ms < last->due_ms;
}

static bool need_holds(Context *context, Event *event, DueTimers *due)
{
    if (timers_need_due(context, event, due, NEED_TIMERS, event->row.next_timer_ms,
                        holds_over_until_ms(context, event)) ||
        timers_need_rows(context, due,
                         (Need){NEED_DUE_HOLDS, .event = event, .owner = &due->rows,
                                .receive = registrations_receive_into_list}))
        return true;
    bool needs_rows = false;
    EACH (const Registration, hold, due->rows)
        needs_rows |= kind_need_items(context, event, &hold->row);
    return needs_rows;
}

Outcome holds_expire(Context *context, Event *event)
{
    int64_t *next_ms = &event->row.next_timer_ms;
    if (!holds_are_over(context, event, *next_ms))
        return DECIDED;
    DueTimers *due = EVENT_PART(event, due_holds);
    if (due->is_done)
        return OUT_OF_BUDGET;
    if (need_holds(context, event, due))
        return NEEDS_ROWS;

    context->cause = (Cause){"expiry"};
    list_sort(&due->rows, compare_expiry);
    EACH (Registration, hold, due->rows) {
        if (hold->row.state == STATE_HELD && has_its_turn(context, event, &hold->row))
            REQUIRE(transition_to(context, event, hold, STATE_EXPIRED) == DECIDED &&
                    describe_in_notice(context, event, hold, "expired") == DECIDED);
        journal_keep(&context->journal);
    }
    timers_finish(context, event, due, TABLE_TIMERS, next_ms);
    return holds_are_over(context, event, *next_ms) ? OUT_OF_BUDGET : DECIDED;
}

void holds_write(Context *context, Event *event)
{
    TimerRow *timer = NULL;
    EACH (const Registration, hold, registrations_changed(event)) {
        const RegistrationRow *row = &hold->row;
        const RegistrationRow *stored = hold->stored;
        bool has_timer =
            stored && stored->state == STATE_HELD && stored->expires_ms == row->expires_ms;
        if (row->state != STATE_HELD || has_timer)
            continue;
        if (timer && timer->due_ms == row->expires_ms && timer->last + 1 == row->seq)
            timer->last = row->seq;
        else
            timer = timers_add(context, event, TABLE_TIMERS,
                               (TimerRow){row->expires_ms, row->seq, row->seq},
                               &event->row.next_timer_ms);
    }
}
