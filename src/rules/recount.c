#include "rules/recount.h"

static void add_places(Tally *tally, State state, int64_t places)
{
    *(state == STATE_CONFIRMED ? &tally->confirmed : &tally->held) += places;
}

void recount_add(Event *event, State state, OptionSet *options, int64_t quantity, int64_t rows,
                 int64_t first_seq)
{
    if (state == STATE_WAITING) {
        event->recount.waiting += rows;
        event_lane(event, options, quantity)->counted_head_seq = first_seq;
        return;
    }
    add_places(&event->recount.tally, state, quantity * rows);
    EACH (Option, option, options->options)
        add_places(&option->counted, state, quantity * rows);
}

/* Returns whether they differ. */
static bool mend(Event *event, const char *what, const char *of, int64_t *recorded, int64_t counted)
{
    if (*recorded == counted)
        return false;
    Difference *difference = ARENA_NEW(&event->batch->arena, Difference);
    *difference = (Difference){what, of, *recorded, counted};
    list_append(&event->recount.differences, &event->batch->arena, difference);
    *recorded = counted;
    return true;
}

static bool mend_tally(Event *event, const char *of, Tally *recorded, Tally counted)
{
    bool differs = mend(event, "confirmed", of, &recorded->confirmed, counted.confirmed);
    return mend(event, "held", of, &recorded->held, counted.held) || differs;
}

static void mend_options(Event *event)
{
    int64_t count = 0;
    EACH (Option, option, event->options) {
        if (option->exists)
            option->changed |= mend_tally(event, option->name, &option->tally, option->counted);
        count += option->exists;
    }
    mend(event, "options", NULL, &event->counts.option_count, count);
}

static void mend_waitlist(Event *event)
{
    Recount *recount = &event->recount;
    mend(event, "waiting", NULL, &event->counts.waiting, recount->waiting);
    recount->has_stray_waiters =
        mend(event, "places in line", NULL, &recount->waiter_rows, recount->waiting);
    EACH (Lane, lane, event->waitlist.lanes)
        if (lane->number)
            mend(event, "first in line", lane->options->json, &lane->head_seq,
                 lane->counted_head_seq);
}

/* A code whose registration is gone was still shown, so it is voided, not freed. */
static void mend_pool(Event *event)
{
    Recount *recount = &event->recount;
    int64_t confirmed = recount->tally.confirmed;
    mend(event, "capacity", NULL, &event->terms.capacity, confirmed + recount->free_codes);
    recount->has_stray_codes =
        mend(event, "codes handed out", NULL, &recount->shown_codes, confirmed);
}

void recount_apply(Event *event)
{
    Recount *recount = &event->recount;
    if (!recount->fetch || recount->applied)
        return;
    recount->applied = true;
    mend_tally(event, NULL, &event->counts.tally, recount->tally);
    mend_options(event);
    mend_waitlist(event);
    if (event->terms.codes)
        mend_pool(event);
}
