#include "rules/waitlist.h"

#include "rules/lane.h"
#include "rules/registration.h"
#include "rules/room.h"

/* Youngest head first, so that the walk takes from the end. */
static int compare_heads(const void *a, const void *b)
{
    return COMPARE((*(const Lane *const *)b)->head_seq, (*(const Lane *const *)a)->head_seq);
}

static void start_walk(Event *event)
{
    Waitlist *waitlist = &event->waitlist;
    waitlist->set_aside = 0;
    waitlist->walk.count = 0;
    event->batch->lanes_walked += waitlist->lanes.count;
    EACH (Lane, lane, waitlist->lanes) {
        lane->options->held_up = false;
        EACH (Option, option, lane->options->options)
            option->set_aside = 0;
        if (lane->head_seq != NONE)
            list_append(&waitlist->walk, &event->batch->arena, lane);
    }
    list_sort(&waitlist->walk, compare_heads);
}

/* Puts a lane that was just taken from the walk back in, by its new head. */
static void return_to_walk(List *walk, Lane *lane)
{
    uint32_t place = walk->count++;
    for (; place > 0 && compare_heads(&lane, &walk->items[place - 1]) < 0; place--)
        walk->items[place] = walk->items[place - 1];
    walk->items[place] = lane;
}

static bool exceeds(int64_t quantity, int64_t capacity)
{
    return capacity != NONE && quantity > capacity;
}

static bool can_never_fit(const Event *event, const Lane *lane)
{
    EACH (const Option, option, lane->options->options)
        if (exceeds(lane->quantity, option->capacity))
            return true;
    return exceeds(lane->quantity, event->terms.capacity);
}

/* Only places that exist are set aside, so those that a step of an `all` frees stay its own. */
static void set_aside(Event *event, const Lane *lane)
{
    OptionSet *options = lane->options;
    if (event->terms.waitlist_fill || options->held_up || can_never_fit(event, lane))
        return;
    options->held_up = true;
    if (room_in_options(options) >= lane->quantity)
        event->waitlist.set_aside += room_in_event(event);
    EACH (Option, option, options->options)
        option->set_aside += MIN_OF(lane->quantity, room_in_option(option));
}

void waitlist_note_newcomer(const Registration *registration)
{
    set_aside(registration->event, lane_of(registration));
}

static bool promote_head(Event *event, Lane *lane)
{
    Batch *batch = event->batch;
    Registration *head;
    if (batch->chores_left <= 0 || batch_is_full(batch))
        return false;
    bool done = lane_find_head(event, lane, &head) &&
                (!head || (registration_grant(head, head->quantity, event->terms.offer_seconds) &&
                           registration_notify(head, "promoted")));
    if (!done) {
        journal_undo(&batch->journal);
        return false;
    }
    journal_keep(&batch->journal);
    batch->chores_left--;
    batch->made_progress = true;
    return true;
}

bool waitlist_serve(Event *event)
{
    Waitlist *waitlist = &event->waitlist;
    if (waitlist->served)
        return true;
    start_walk(event);
    while (waitlist->walk.count) {
        Lane *lane = waitlist->walk.items[--waitlist->walk.count];
        if (lane->quantity > room_for(event, lane->options))
            set_aside(event, lane);
        else if (!promote_head(event, lane))
            return false;
        else if (lane->head_seq != NONE)
            return_to_walk(&waitlist->walk, lane);
    }
    waitlist->served = true;
    return true;
}
