#include "rules/kinds/kinds.h"

#include "rules/kinds/codes/code_kind.h"
#include "rules/kinds/plain/plain_kind.h"
#include "rules/kinds/seats/seat_kind.h"

/* An unknown seat is `invalid`, which ranks above `unknown_code`, so seats are asked first. */
static const Kind *const KINDS_WITH_ITEMS[] = {&SEAT_KIND, &CODE_KIND};

const Kind *kind_of(const EventSettings *settings)
{
    if (settings->codes)
        return &CODE_KIND;
    return settings->seats ? &SEAT_KIND : &PLAIN_KIND;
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
