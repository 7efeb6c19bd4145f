#include "rules/places/grant.h"

#include "rules/places/describe.h"
#include "rules/places/sale_times.h"
#include "rules/places/stock.h"
#include "rules/places/transition.h"
#include "rules/places/user_limits.h"

static Ask ask_of(Event *event, const Grant *grant)
{
    bool has_places = state_takes_places(grant->row->state);
    return (Ask){.options = options_set(event, grant->next.options),
                 .quantity = grant->next.quantity,
                 .has_options = has_places ? options_set(event, grant->row->options) : NULL,
                 .has_quantity = has_places ? grant->row->quantity : 0,
                 .needs_block = !grant->next.sits_apart && !grant->picks.items.count,
                 .replaced = grant->replaced};
}

static Result check_times_and_limits(Context *context, Event *event, const Grant *grant)
{
    if (grant->waivers & WAIVE_TIMES_AND_LIMITS)
        return passed();
    PASS_OR_RETURN(sale_times_check(context, event, grant->row, &grant->next, grant->waivers));
    bool needs_items = registration_grows(grant->row, &grant->next) ||
                       grant->next.quantity > grant->row->quantity - grant->replaced;
    if (needs_items && kind_why_closed(context, event))
        return refuse(event, STATUS_CLOSED, kind_why_closed(context, event));
    return user_limits_check(context, event, grant->row, &grant->next, grant->waivers);
}

static int64_t most_that_fit(const Room *room, const Grant *grant)
{
    int64_t has = grant->ask.has_quantity;
    int64_t room_left = room_for(room, grant->ask.options);
    int64_t allowance = user_limits_allowance(room->event, &grant->next, grant->waivers);
    int64_t most = has + MIN_OF(grant->most_quantity - has, MIN_OF(room_left, allowance));
    int64_t together = room_most_together(room, grant->ask);
    return MIN_OF(most, together);
}

/* A live hold has its places already, but the goods may have gone missing under it. */
static Result check_goods(Context *context, Event *event, const Grant *grant)
{
    const Option *option;
    bool confirms_hold = grant->row->state == STATE_HELD && grant->next.state == STATE_CONFIRMED;
    if (!confirms_hold || !stock_lacks_for_sale(event, &grant->next, &option))
        return passed();
    Result result = describe_refusal(context, event, grant->registration, STATUS_FULL,
                                     "Goods are missing, and too few are left for this hold.");
    result.reply->option = option ? option->row.name : NULL;
    return result;
}

static Result check_places(Context *context, Event *event, Grant *grant)
{
    if (event->kind->check)
        PASS_OR_RETURN(event->kind->check(context, event, grant));
    PASS_OR_RETURN(check_goods(context, event, grant));
    Room room = room_of(context, event, grant->waivers & WAIVE_LINE);
    if (!room_fits(&room, grant->ask))
        return describe_full(&room, grant->ask);
    if (grant->most_quantity)
        grant->next.quantity = most_that_fit(&room, grant);
    return passed();
}

Result grant_places(Context *context, Event *event, Grant *grant)
{
    static const RegistrationRow NO_ROW = {0};
    grant->row = grant->registration ? &grant->registration->row : &NO_ROW;
    grant->ask = ask_of(event, grant);

    PASS_OR_RETURN(check_times_and_limits(context, event, grant));
    if (state_takes_places(grant->next.state))
        PASS_OR_RETURN(check_places(context, event, grant));

    if (!grant->registration)
        grant->registration = registrations_create(context, event, &grant->next);
    unsigned flags = grant->waivers & WAIVE_LINE ? TRANSITION_SKIPS_LINE : 0;
    if (transition_apply(context, event, grant->registration, grant->next, flags) != DECIDED)
        return needs_rows();
    return passed();
}
