#include "rules/kinds/kinds.h"

#include "rules/kinds/codes/code_kind.h"
#include "rules/kinds/seats/seat_kind.h"

/* Plain places are only counted. */
static const Kind PLAIN_KIND = {.most_quantity = MAX_QUANTITY};

/* An unknown seat is `invalid`, which ranks above `unknown_code`, so seats are asked first. */
static const Kind *const KINDS_WITH_ITEMS[] = {&SEAT_KIND, &CODE_KIND};

const Kind *kind_of(const EventSettings *settings)
{
    if (settings->codes)
        return &CODE_KIND;
    return settings->seats ? &SEAT_KIND : &PLAIN_KIND;
}

Result kinds_check_settings(const Event *event, const EventSettings *stated, EventSettings *next)
{
    if (next->codes && next->seats)
        return refuse_invalid(event, "seats", "A code pool cannot have seats.");
    if (next->codes && stated->capacity != UNSTATED)
        return refuse_invalid(event, "capacity",
                              "A code pool's capacity is the number of its codes: use add_codes.");
    if (next->seats && stated->capacity != UNSTATED)
        return refuse_invalid(event, "capacity",
                              "This event's capacity is the number of its seats: use add_seats.");
    if (event->presence != EVENT_PRESENT && !next->codes && !next->seats &&
        stated->capacity == UNSTATED)
        return refuse_invalid(event, "capacity",
                              "A new event must state its capacity: a number, or \"unlimited\".");
    if (!next->codes && next->codes_expire_ms != NONE)
        return refuse_invalid(event, "codes_expire_at", "Only a code pool has codes to expire.");
    if (next->seats && stated->waitlist_fill == false)
        return refuse_invalid(event, "waitlist_order", "With seats, the order is always \"fill\".");
    if (!next->seats && next->no_lone_seats)
        return refuse_invalid(event, "no_lone_seats", "This event has no seats.");
    next->waitlist_fill |= next->seats;
    return passed();
}

Result kinds_pick(Context *context, Event *event, const Request *request, Picks *picks,
                  OptionSet **options)
{
    for (size_t i = 0; i < COUNT_OF(KINDS_WITH_ITEMS); i++)
        PASS_OR_RETURN(KINDS_WITH_ITEMS[i]->pick(context, event, request, picks, options));
    return passed();
}

Result kinds_give_up(Context *context, Event *event, const Request *request, RegistrationRow *next,
                     int64_t *count)
{
    for (size_t i = 0; i < COUNT_OF(KINDS_WITH_ITEMS); i++)
        PASS_OR_RETURN(KINDS_WITH_ITEMS[i]->give_up(context, event, request, next, count));
    return passed();
}
