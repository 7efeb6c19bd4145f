#include "rules/kinds/seats/seat_kind.h"

#include "rules/kinds/seats/seat_recount.h"
#include "rules/kinds/seats/seats.h"
#include "rules/places/grant.h"

static bool need_basics(Context *context, Event *event)
{
    return event->stored->run_count && gaps_need(context, event);
}

Result seats_check_is_seated(const Event *event)
{
    return event->row.settings.seats ? passed()
                                     : refuse_invalid(event, "event", "This event has no seats.");
}

Result seats_find_named(Context *context, Event *event, const Request *request, Numbers *seats)
{
    const char *unknown;
    if (seats_need_named(context, event, request->rare->seats, seats, &unknown))
        return needs_rows();
    if (!unknown)
        return passed();
    return refuse_invalid(event, "seats",
                          arena_format(event->arena, "This event has no seat \"%s\".", unknown));
}

static void prefetch(Context *context, Event *event, const Request *request)
{
    if (request->rare->seats.count)
        seats_find_named(context, event, request, &(Numbers){0});
}

static bool need_items(Context *context, Event *event, const RegistrationRow *row)
{
    return runs_need(context, event, numbers_parse(event->arena, row->seats));
}

static Result pick(Context *context, Event *event, const Request *request, Picks *picks,
                   OptionSet **options)
{
    if (!request->rare->seats.count)
        return passed();
    PASS_OR_RETURN(seats_find_named(context, event, request, &picks->items));
    picks->price_class = runs_seat_class(event, picks->items.items[0]);
    for (uint32_t i = 1; i < picks->items.count; i++)
        if (runs_seat_class(event, picks->items.items[i]) != picks->price_class)
            return refuse_invalid(event, "seats",
                                  "These seats are of several price classes: mix them in an all.");
    if (!*options)
        return passed();
    *options = options_swap(context, event, *options, NULL, picks->price_class);
    if (options_class_count(*options) > (picks->price_class != NULL))
        return refuse_invalid(event, "options", "These seats are of another price class.");
    return passed();
}

/* Only a cancel gives seats up by name. In a change, `seats` names the seats to move to. */
static Result give_up(Context *context, Event *event, const Request *request, RegistrationRow *next,
                      int64_t *count)
{
    Numbers given;
    if (!request->rare->seats.count || request->op == OP_CHANGE)
        return passed();
    PASS_OR_RETURN(seats_find_named(context, event, request, &given));
    Numbers kept =
        numbers_parse(event->arena, state_takes_places(next->state) ? next->seats : NULL);
    for (uint32_t i = 0; i < given.count; i++)
        if (!numbers_remove(&kept, given.items[i]))
            return refuse_invalid(event, "seats", "The registration lacks one of these seats.");
    next->seats = numbers_text(event->arena, kept);
    *count = given.count;
    return passed();
}

static Result check_are_free(Event *event, Numbers seats)
{
    Numbers unavailable = seats_unavailable(event, seats);
    if (!unavailable.count)
        return passed();
    Result result = refuse(event, STATUS_SEAT_TAKEN, "Some of these seats are not free.");
    result.reply->seats = seats_names(event, unavailable);
    return result;
}

/* An expired hold can have only the seats that it had. */
static Result check_former_seats(Event *event, Grant *grant)
{
    Numbers seats = numbers_parse(event->arena, grant->next.seats);
    seats.count = (uint32_t)MIN_OF(seats.count, grant->next.quantity);
    grant->ask.needs_block = false;
    if (runs_seat_state(event, seats.items[0]) != SEAT_REMOVED &&
        runs_seat_class(event, seats.items[0]) != options_class_of(grant->ask.options))
        return refuse(event, STATUS_SEAT_TAKEN, "These seats are now of another price class.");
    return check_are_free(event, seats);
}

/* Giving seats up is always allowed, as it is with `cancel`. */
static bool must_leave_no_lone_seat(Event *event, const Grant *grant)
{
    if (!event->row.settings.no_lone_seats || grant->waivers & WAIVE_LONE_SEATS)
        return false;
    Numbers own = numbers_parse(event->arena, grant->row->seats);
    for (uint32_t i = 0; i < grant->picks.items.count; i++)
        if (!numbers_remove(&own, grant->picks.items.items[i]))
            return true;
    return false;
}

/* Whoever is seated anew may have their own seats again. */
static Result check(Context *context, Event *event, Grant *grant)
{
    const RegistrationRow *row = grant->row;
    Numbers picked = grant->picks.items;
    if (!picked.count && ask_keeps_items(grant->ask))
        return passed();
    if (need_items(context, event, row))
        return needs_rows();
    if (row->state == STATE_EXPIRED && grant->next.seats)
        return check_former_seats(event, grant);
    if (ask_keeps_class(grant->ask))
        seats_vacate(context, event, row->seq, numbers_parse(event->arena, row->seats));
    grant->next.seats = numbers_text(event->arena, picked);
    PASS_OR_RETURN(check_are_free(event, picked));
    if (must_leave_no_lone_seat(event, grant) && runs_leave_lone_seat(event, picked))
        return refuse(event, STATUS_LEAVES_LONE_SEAT, "That would leave a lone seat beside them.");
    return passed();
}

static Outcome fit(Context *context, Event *event, const RegistrationRow *row,
                   RegistrationRow *next, bool reuses)
{
    (void)reuses;
    return seats_fit(context, event, row, next);
}

/* Nothing records which of a party's seats were used, so they are taken to be its first. */
static void withdraw(Context *context, Event *event, const RegistrationRow *was,
                     const RegistrationRow *now, int64_t count)
{
    Numbers given_back = numbers_parse(event->arena, was->seats);
    Numbers kept = numbers_parse(event->arena, now->seats);
    for (uint32_t i = 0; i < kept.count; i++)
        numbers_remove(&given_back, kept.items[i]);
    given_back.count = (uint32_t)MIN_OF(given_back.count, count);
    runs_set_seats(context, event, given_back, SEAT_BLOCKED);
}

static void describe(Context *context, Event *event, const RegistrationRow *row, Reply *reply)
{
    reply->seats = seats_names(event, numbers_parse(&context->arena, row->seats));
}

const Kind SEAT_KIND = {
    .most_quantity = MAX_SEATED_QUANTITY,
    .quantity_refusal = "With seats, quantity is at most 100.",
    .restock_refusal = "An event with seats is restocked with add_seats.",
    .need_basics = need_basics,
    .prefetch = prefetch,
    .need_items = need_items,
    .pick = pick,
    .give_up = give_up,
    .largest_block = gaps_largest_block,
    .check = check,
    .fit = fit,
    .withdraw = withdraw,
    .describe = describe,
    .need_recount = seat_recount_need,
    .recount = seat_recount_apply,
    .write = seats_write,
};
