#include "rules/expiry.h"

#include "rules/registration.h"

static bool is_due(const Event *event)
{
    int64_t next_ms = event->counts.next_timer_ms;
    return next_ms != NONE && next_ms <= event->batch->now_ms;
}

/* The events of a batch share its chores. */
static uint32_t timer_limit(const Batch *batch)
{
    return MAX_OF(BATCH_CHORES / batch->events.count, 2U);
}

/* Keeps as many as there is room for, and at least one if any room is left. */
static void choose_timers(Event *event)
{
    Batch *batch = event->batch;
    Expiry *expiry = &event->expiry;
    EACH (const Timer, timer, expiry->timers) {
        if (timer_index == timer_limit(batch) || batch->chores_left <= 0) {
            expiry->later_ms = timer->due_ms;
            expiry->timers.count = timer_index;
            return;
        }
        batch->chores_left -= timer->last_seq - timer->first_seq + 1;
    }
}

void expiry_plan(Event *event)
{
    Expiry *expiry = &event->expiry;
    if (!is_due(event) || expiry->holds_fetch)
        return;
    if (!expiry->timers_fetch) {
        event_want_more(event, &expiry->timers_fetch);
        event->wants.timers = timer_limit(event->batch) + 1; /* One more shows if there are more. */
        return;
    }
    choose_timers(event);
    event_has(event, &expiry->holds_fetch, &event->wants.due_holds);
}

static int compare_expiry(const void *a, const void *b)
{
    int64_t a_ms = (*(const Registration *const *)a)->expires_ms;
    int64_t b_ms = (*(const Registration *const *)b)->expires_ms;
    return a_ms != b_ms ? COMPARE(a_ms, b_ms) : registration_compare_age(a, b);
}

/* A hold that was extended is found early, by its old timer. If its new one is left for the next
 * transaction, so is the hold, or it would expire out of turn. */
static bool has_its_turn(const Event *event, const Registration *hold)
{
    const Expiry *expiry = &event->expiry;
    if (expiry->later_ms == NONE || expiry->later_ms > event->batch->now_ms)
        return true;
    const Timer *last = expiry->timers.items[expiry->timers.count - 1];
    return hold->expires_ms == last->due_ms ? hold->seq <= last->last_seq
                                            : hold->expires_ms < last->due_ms;
}

bool expiry_run(Event *event)
{
    Batch *batch = event->batch;
    Expiry *expiry = &event->expiry;
    if (expiry->holds_fetch && !expiry->done) {
        list_sort(&expiry->holds, compare_expiry);
        EACH (Registration, hold, expiry->holds)
            if (hold->state == STATE_HELD && has_its_turn(event, hold))
                REQUIRE(registration_move(hold, STATE_EXPIRED, hold->quantity) &&
                        registration_notify(hold, "expired"));
        journal_keep(&batch->journal);
        event->counts.next_timer_ms = expiry->later_ms;
        expiry->done = true;
        batch->made_progress |= expiry->timers.count > 0;
    }
    return !is_due(event);
}

void expiry_set_timers(Event *event)
{
    Timer *timer = NULL;
    EACH (const Registration, hold, event->changed_registrations) {
        if (hold->state != STATE_HELD || hold->expires_ms == hold->stored_expires_ms)
            continue;
        if (timer && timer->due_ms == hold->expires_ms && timer->last_seq + 1 == hold->seq) {
            timer->last_seq = hold->seq;
            continue;
        }
        timer = ARENA_NEW(&event->batch->arena, Timer);
        *timer = (Timer){hold->expires_ms, hold->seq, hold->seq};
        list_append(&event->new_timers, &event->batch->arena, timer);
        if (event->counts.next_timer_ms == NONE || timer->due_ms < event->counts.next_timer_ms)
            event->counts.next_timer_ms = timer->due_ms;
    }
}
