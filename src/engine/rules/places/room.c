#include "rules/places/room.h"

#include "rules/kinds/kind.h"

static int64_t taken(const Option *option)
{
    return option->row.tally.confirmed + option->row.tally.held;
}

/* What would be left of the option's reserve if `extra` more places were taken with the option. */
static int64_t unused_reserve(const Context *context, const Option *option, int64_t extra)
{
    return option_unused_reserve(&option->row.settings, taken(option) + extra, context->now_ms);
}

/* The option's unused reserve, less what of it is set aside for waiters. The event's `set_aside`
 * already keeps those places from newcomers. */
static int64_t open_reserve(const Room *room, const Option *option)
{
    int64_t set_aside = room->ignores_line ? 0 : option->reserved_set_aside;
    return MAX_OF(unused_reserve(room->context, option, 0) - set_aside, 0);
}

/* The places outside every price class act as one more limit, on registrations that have no
 * class. */
static int64_t count_unclassed(const Event *event)
{
    if (!options_classes(event).count)
        return INT64_MAX;
    int64_t free = event_available(event);
    EACH (const Option, option, options_classes(event))
        free -= tally_available(option->row.tally, option->row.settings.capacity);
    return MAX_OF(free, 0);
}

Room room_of(Context *context, Event *event, bool ignores_line)
{
    Room room = {context, event, ignores_line, .unclassed = count_unclassed(event)};
    room.is_closed = kind_why_closed(context, event) != NULL;
    EACH (const Option, option, options_reserving(event))
        room.reserved += open_reserve(&room, option);
    return room;
}

/* The event's free places, less those reserved for other options than these. If the reserves add up
 * to more than is free, an option can still take the free places of its own reserve. */
static int64_t room_with(const Room *room, List options)
{
    const Event *event = room->event;
    if (event->row.settings.capacity == NONE)
        return INT64_MAX;
    int64_t free = event_available(event) - (room->ignores_line ? 0 : event->set_aside);
    int64_t own = 0;
    EACH (const Option, option, options)
        own += open_reserve(room, option);
    return MAX_OF(MAX_OF(free - (room->reserved - own), MIN_OF(free, own)), 0);
}

static int64_t room_in_event(const Room *room, const OptionSet *options)
{
    return room->is_closed ? 0 : room_with(room, options->options);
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

static int64_t room_in_unclassed(const Room *room, const OptionSet *options)
{
    return options_class_of(options) ? INT64_MAX : room->unclassed;
}

int64_t room_for(const Room *room, const OptionSet *options)
{
    int64_t in_event = room_in_event(room, options);
    int64_t in_options = room_in_options(options, room->ignores_line);
    int64_t in_unclassed = room_in_unclassed(room, options);
    return MIN_OF(in_event, MIN_OF(in_options, in_unclassed));
}

static int64_t rise_in(const Option *option, Ask ask)
{
    bool has_it = ask.has_options && list_has(ask.has_options->options, option);
    return (list_has(ask.options->options, option) ? ask.quantity : 0) -
           (has_it ? ask.has_quantity : 0);
}

static int64_t reserve_growth(const Room *room, const Option *option, Ask ask)
{
    return unused_reserve(room->context, option, rise_in(option, ask)) -
           unused_reserve(room->context, option, 0);
}

/* A registration that leaves a reserved option gives its places back to that reserve. So it needs
 * as many unreserved places instead. */
static bool lacks_unreserved_places(const Room *room, Ask ask)
{
    int64_t given_back = 0;
    EACH (const Option, option, ask.has_options ? ask.has_options->options : (List){0})
        if (!list_has(ask.options->options, option))
            given_back += reserve_growth(room, option, ask);
    if (!given_back)
        return false;
    int64_t rise = ask.quantity - ask.has_quantity + given_back;
    EACH (const Option, option, ask.options->options)
        rise += reserve_growth(room, option, ask);
    return rise > room_with(room, (List){0});
}

static bool lacks_unclassed(const Room *room, Ask ask)
{
    bool has_unclassed = ask.has_options && !options_class_of(ask.has_options);
    return ask.quantity - (has_unclassed ? ask.has_quantity : 0) >
           room_in_unclassed(room, ask.options);
}

Shortage room_shortage(const Room *room, Ask ask)
{
    if (ask.quantity - ask.has_quantity + ask.replaced > room_in_event(room, ask.options) ||
        lacks_unreserved_places(room, ask) || lacks_unclassed(room, ask))
        return (Shortage){true};
    EACH (const Option, option, ask.options->options)
        if (rise_in(option, ask) > room_in_option(option, room->ignores_line))
            return (Shortage){true, option};
    return (Shortage){false};
}

int64_t room_most_together(const Room *room, Ask ask)
{
    if (!ask.needs_block || !kind_has_blocks(room->event) || ask_keeps_items(ask))
        return INT64_MAX;
    return room->event->kind->largest_block(room->context, room->event,
                                            options_class_of(ask.options));
}

bool room_fits(const Room *room, Ask ask)
{
    return !room_shortage(room, ask).is_short && room_most_together(room, ask) >= ask.quantity;
}

/* Only places that are free now are set aside. So the places that a step of an `all` frees later
 * are there for its next steps. */
void room_set_aside(Room *room, const OptionSet *options, int64_t quantity, bool in_event)
{
    int64_t share = 0;
    if (in_event && room_in_options(options, false) >= quantity)
        share = MIN_OF(quantity, room_with(room, options->options));
    room->event->set_aside += share;
    EACH (Option, option, options->options) {
        int64_t from_reserve = MIN_OF(share, open_reserve(room, option));
        option->reserved_set_aside += from_reserve;
        room->reserved -= from_reserve;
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
