#include "rules/places/transition.h"

#include "rules/changes.h"
#include "rules/kinds/kind.h"
#include "rules/line/lanes.h"
#include "rules/line/lottery_state.h"
#include "rules/orders/orders.h"
#include "rules/places/users.h"

static void add_to(Context *context, Tally *tally, int64_t *entered, const RegistrationRow *row,
                   int64_t sign)
{
    if (row->state == STATE_CONFIRMED)
        ADD(context, tally->confirmed, sign * row->quantity);
    else if (row->state == STATE_HELD)
        ADD(context, tally->held, sign * row->quantity);
    else if (row->state == STATE_ENTERED)
        ADD(context, *entered, sign);
}

/* Counts it in with a `sign` of 1, and out with -1. */
static void count(Context *context, Event *event, Registration *registration, int64_t sign)
{
    const RegistrationRow *row = &registration->row;
    users_count(context, event, registration, sign);
    add_to(context, &event->row.tally, &event->row.entered, row, sign);
    if (row->redeemed)
        ADD(context, event->row.redeemed, sign * registration_used_places(row));
    if (row->options)
        EACH (Option, option, options_set(event, row->options)->options)
            add_to(context, &option->row.tally, &option->row.entered, row, sign);
    if (!registration_is_in_line(row))
        return;
    if (sign > 0)
        lanes_join(context, event, registration);
    else
        lanes_leave(context, event, registration);
}

/* Any change to a live registration may free something. A new one only takes places, which helps
 * nobody in line unless it uses up a reserve that was in their way. */
static bool may_help_the_line(const Event *event, const RegistrationRow *row,
                              const RegistrationRow *next)
{
    bool only_confirms = row->state == STATE_HELD && next->state == STATE_CONFIRMED &&
                         row->quantity == next->quantity;
    return (state_is_live(row->state) && !only_confirms) || options_reserving(event).count;
}

static void record(Context *context, Event *event, const RegistrationRow *row, State was)
{
    Change *change = changes_add(context, event, CHANGE_REGISTRATION);
    change->registration = row->name;
    change->state = (State)row->state;
    change->was = was;
    change->quantity = row->quantity;
    change->options_json = row->options;
    change->order = row->order;
    change->line = row->order_line;
}

Outcome transition_apply(Context *context, Event *event, Registration *registration,
                         RegistrationRow next, unsigned flags)
{
    const RegistrationRow *row = &registration->row;
    State was = (State)row->state;
    if (next.state != STATE_CONFIRMED)
        next.wants = NULL;
    bool ends_sale = was == STATE_CONFIRMED && next.state == STATE_CANCELLED;
    if (ends_sale && orders_need_for_part(context, row))
        return NEEDS_ROWS;
    next.was_sold |= ends_sale;
    if (next.state != STATE_ENTERED && !lottery_has_closed(context, event))
        next.priority = NONE;
    if (event->kind->fit &&
        event->kind->fit(context, event, row, &next, flags & TRANSITION_REUSES) != DECIDED)
        return NEEDS_ROWS;
    if (registration_rows_equal(row, &next))
        return DECIDED;

    bool stays_served = event_is_served(event) && !(flags & TRANSITION_SKIPS_LINE) &&
                        !may_help_the_line(event, row, &next);
    count(context, event, registration, -1);
    registrations_store(context, event, registration, &next);
    count(context, event, registration, 1);
    record(context, event, row, was);
    if (ends_sale && row->order)
        orders_note_refund(context, row);
    if (stays_served)
        SET(context, event->served_change, event->row.last_change);
    return DECIDED;
}

Outcome transition_to(Context *context, Event *event, Registration *registration, State state)
{
    RegistrationRow next = registration->row;
    next.state = state;
    return transition_apply(context, event, registration, next, 0);
}

bool transition_need_for_cancelling(Context *context, Event *event, const RegistrationRow *row)
{
    bool needs_order = row->state == STATE_CONFIRMED && orders_need_for_part(context, row);
    return kind_need_items(context, event, row) || needs_order;
}
