#include "rules/parts/room.h"

static int64_t taken(const Option *option)
{
    return option->row.tally.confirmed + option->row.tally.held;
}

/* What is left of its reserve, were `extra` more places taken with it. */
static int64_t unused_reserve(const Context *context, const Option *option, int64_t extra)
{
    const OptionSettings *settings = &option->row.settings;
    if (time_has_come(settings->reserved_until_ms, context->now_ms))
        return 0;
    int64_t reserved = settings->capacity == NONE ? settings->reserved
                                                  : MIN_OF(settings->reserved, settings->capacity);
    return MAX_OF(reserved - taken(option) - extra, 0);
}

/* A reserved place that is also set aside must be subtracted only once. */
static int64_t open_reserve(const Context *context, const Option *option, bool ignores_line)
{
    return MAX_OF(
        unused_reserve(context, option, 0) - (ignores_line ? 0 : option->reserved_set_aside), 0);
}

/* Where too few places are left for every reserve, each option may still take its own. */
static int64_t room_with(const Context *context, const Event *event, List options,
                         bool ignores_line)
{
    if (event->row.settings.capacity == NONE)
        return INT64_MAX;
    int64_t free = event_available(event) - (ignores_line ? 0 : event->set_aside);
    int64_t own = 0;
    int64_t others = 0;
    EACH (const Option, option, options_reserving(event))
        *(list_has(options, option) ? &own : &others) +=
            open_reserve(context, option, ignores_line);
    return MAX_OF(MAX_OF(free - others, MIN_OF(free, own)), 0);
}

int64_t room_in_event(const Context *context, const Event *event, Ask ask)
{
    return room_with(context, event, ask.options->options, ask.ignores_line);
}

static int64_t room_in_option(const Option *option, bool ignores_line)
{
    int64_t available = tally_available(option->row.tally, option->row.settings.capacity);
    return available == NONE ? INT64_MAX
                             : MAX_OF(available - (ignores_line ? 0 : option->set_aside), 0);
}

static int64_t room_in_options(const OptionSet *options, bool ignores_line)
{
    int64_t least = INT64_MAX;
    EACH (const Option, option, options->options)
        least = MIN_OF(least, room_in_option(option, ignores_line));
    return least;
}

static bool has_price_class(const OptionSet *options)
{
    EACH (const Option, option, options->options)
        if (option->row.seat_count)
            return true;
    return false;
}

/* The seats that have no price class are a limit of their own, on those who have none. */
static int64_t room_in_plain_seats(const Event *event, const OptionSet *options)
{
    if (!event->row.settings.seats || has_price_class(options))
        return INT64_MAX;
    int64_t free = event_available(event);
    EACH (const Option, option, options_all(event))
        if (option->row.seat_count)
            free -= tally_available(option->row.tally, option->row.settings.capacity);
    return MAX_OF(free, 0);
}

int64_t room_for(const Context *context, Event *event, Ask ask)
{
    int64_t in_event = room_in_event(context, event, ask);
    int64_t in_options = room_in_options(ask.options, ask.ignores_line);
    int64_t in_seats = room_in_plain_seats(event, ask.options);
    return MIN_OF(in_event, MIN_OF(in_options, in_seats));
}

static int64_t rise_in(const Option *option, Ask ask)
{
    bool has_it = ask.has_options && list_has(ask.has_options->options, option);
    return (list_has(ask.options->options, option) ? ask.quantity : 0) -
           (has_it ? ask.has_quantity : 0);
}

/* Whoever leaves a reserve gives its places back to it, and needs others in their stead. */
static bool lacks_unreserved_places(const Context *context, const Event *event, Ask ask)
{
    int64_t rise = ask.quantity - ask.has_quantity;
    bool leaves_a_reserve = false;
    EACH (const Option, option, ask.has_options ? options_reserving(event) : (List){0}) {
        int64_t growth = unused_reserve(context, option, rise_in(option, ask)) -
                         unused_reserve(context, option, 0);
        leaves_a_reserve |= growth > 0 && !list_has(ask.options->options, option);
        rise += growth;
    }
    return leaves_a_reserve && rise > room_with(context, event, (List){0}, ask.ignores_line);
}

static bool lacks_plain_seats(const Event *event, Ask ask)
{
    bool has_plain_seats = ask.has_options && !has_price_class(ask.has_options);
    return ask.quantity - (has_plain_seats ? ask.has_quantity : 0) >
           room_in_plain_seats(event, ask.options);
}

Shortage room_check(const Context *context, Event *event, Ask ask)
{
    if (ask.quantity - ask.has_quantity > room_in_event(context, event, ask) ||
        lacks_unreserved_places(context, event, ask) || lacks_plain_seats(event, ask))
        return (Shortage){true};
    EACH (const Option, option, ask.options->options)
        if (rise_in(option, ask) > room_in_option(option, ask.ignores_line))
            return (Shortage){true, option};
    return (Shortage){false};
}

/* Only places that exist are set aside, so those that a step of an `all` frees stay its own. */
void room_set_aside(const Context *context, Event *event, const OptionSet *options,
                    int64_t quantity, bool in_event)
{
    int64_t share = 0;
    if (in_event && room_in_options(options, false) >= quantity)
        share = MIN_OF(quantity, room_with(context, event, options->options, false));
    event->set_aside += share;
    EACH (Option, option, options->options) {
        int64_t from_reserve = MIN_OF(share, open_reserve(context, option, false));
        option->reserved_set_aside += from_reserve;
        share -= from_reserve;
        option->set_aside += MIN_OF(quantity, room_in_option(option, false));
    }
}

bool room_uses_several_reserves(const Context *context, const OptionSet *options)
{
    int count = 0;
    EACH (const Option, option, options->options)
        count += unused_reserve(context, option, 0) > 0;
    return count > 1;
}

int64_t room_next_release_ms(const Context *context, const Event *event)
{
    int64_t next_ms = NONE;
    EACH (const Option, option, options_reserving(event))
        if (option->row.settings.reserved_until_ms > context->now_ms)
            next_ms = earlier_of(next_ms, option->row.settings.reserved_until_ms);
    return next_ms;
}
