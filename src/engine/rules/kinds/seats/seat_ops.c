/* Taking seats off sale: for a while, by blocking them, or for good. */
#include "rules/changes.h"
#include "rules/kinds/seats/seat_kind.h"
#include "rules/kinds/seats/seats.h"
#include "rules/ops/op.h"

static Numbers seats_in_state(Event *event, Numbers seats, char state)
{
    Numbers found = {0};
    for (uint32_t i = 0; i < seats.count; i++)
        if (runs_seat_state(event, seats.items[i]) == state)
            numbers_append(&found, event->arena, seats.items[i]);
    return found;
}

static Result check_none_is_taken(Event *event, Numbers seats)
{
    Numbers taken = seats_in_state(event, seats, SEAT_TAKEN);
    if (!taken.count)
        return passed();
    Result result = refuse(event, STATUS_IN_USE, "Some of these seats are taken.");
    /* A refusal that listed more seats might not fit into the column that remembers it. */
    taken.count = MIN_OF(taken.count, (uint32_t)MAX_SEATED_QUANTITY);
    result.reply->seats = seats_names(event, taken);
    return result;
}

/* Blocks the free ones among `seats`, or frees the blocked ones. */
static void set_blocked(Context *context, Event *event, Numbers seats, bool is_blocked)
{
    Numbers changing = seats_in_state(event, seats, is_blocked ? SEAT_FREE : SEAT_BLOCKED);
    int64_t rise = is_blocked ? -1 : 1;
    runs_set_seats(context, event, changing, is_blocked ? SEAT_BLOCKED : SEAT_FREE);
    ADD(context, event->row.settings.capacity, rise * changing.count);
    for (uint32_t i = 0; i < changing.count; i++) {
        Option *price_class = runs_seat_class(event, changing.items[i]);
        if (price_class)
            ADD(context, price_class->row.settings.capacity, rise);
    }
}

static Result block_seats(Context *context, Event *event, const Request *request)
{
    Numbers seats = {0};
    PASS_OR_RETURN(seats_check_is_seated(event));
    PASS_OR_RETURN(seats_find_named(context, event, request, &seats));
    if (!request->rare->unblocks)
        PASS_OR_RETURN(check_none_is_taken(event, seats));
    set_blocked(context, event, seats, !request->rare->unblocks);
    changes_add(context, event, CHANGE_EVENT);
    return describe_event(context, event);
}

/* A class that loses its last seat is then an ordinary option, with a capacity of 0. There is no
 * undoing this, so it cannot be a step. */
static Result remove_seats(Context *context, Event *event, const Request *request)
{
    Numbers seats = {0};
    PASS_OR_RETURN(seats_check_is_seated(event));
    PASS_OR_RETURN(seats_find_named(context, event, request, &seats));
    PASS_OR_RETURN(check_none_is_taken(event, seats));

    set_blocked(context, event, seats, true);
    runs_set_seats(context, event, seats, SEAT_REMOVED);
    for (uint32_t i = 0; i < seats.count; i++) {
        Option *price_class = runs_seat_class(event, seats.items[i]);
        if (price_class)
            price_class->row.class_size--;
    }
    options_review(event);
    EACH (const char, name, request->rare->seats)
        seats_remove(event, name);
    event->row.seat_count -= seats.count;
    changes_add(context, event, CHANGE_EVENT);
    Result result = describe_event(context, event);
    reply_add_number(result.reply, event->arena, "removed", seats.count);
    return result;
}

const OpRules BLOCK_SEATS_OP = {
    "block_seats",
    OP_MAY_BE_STEP,
    .fields = FIELD(SEATS) | FIELD(BLOCKED),
    .required = FIELD(SEATS),
    .decide = block_seats,
    .replay = replay_event,
};

const OpRules REMOVE_SEATS_OP = {
    "remove_seats",         .fields = FIELD(SEATS), .required = FIELD(SEATS),
    .decide = remove_seats, .replay = replay_event,
};
