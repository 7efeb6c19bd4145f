/* How many places are there for the taking: those that are free, not set aside for the line, and
 * not reserved for another option. Without a limit it is INT64_MAX. */
#pragma once

#include "rules/places/options.h"

/* Places that somebody wants, and those that they have and would give up for them. */
typedef struct {
    const OptionSet *options;
    int64_t quantity;
    const OptionSet *has_options; /* NULL if they have none. */
    int64_t has_quantity;
    bool needs_block; /* Its items must be adjacent, where the event has such a thing. */
    int64_t replaced; /* How many of its items it would swap for free ones. */
} Ask;

static inline bool ask_keeps_class(Ask ask)
{
    return ask.has_options && options_class_of(ask.has_options) == options_class_of(ask.options);
}

/* Whether the items that the registration has now will do for what it asks. */
static inline bool ask_keeps_items(Ask ask)
{
    return ask_keeps_class(ask) && ask.quantity <= ask.has_quantity;
}

typedef struct {
    bool is_short;
    const Option *option; /* The first that is short, unless the event itself is. */
} Shortage;

/* The room as one request sees it. Making a Room adds up all of the event's options, so that each
 * question afterwards costs only by the options that it names. It is valid until a count or a
 * setting changes. */
typedef struct {
    Context *context;
    Event *event;
    bool ignores_line;
    bool is_closed;   /* What the event hands out is no longer good. */
    int64_t reserved; /* In all options, and not used or set aside. */
    int64_t unclassed;
} Room;

Room room_of(Context *context, Event *event, bool ignores_line);

/* The most that a new request with these options can take. */
int64_t room_for(const Room *room, const OptionSet *options);

/* The ask fits if it meets no shortage, and enough places are together. Only increases are
 * checked. */
bool room_fits(const Room *room, Ask ask);
Shortage room_shortage(const Room *room, Ask ask);
int64_t room_most_together(const Room *room, Ask ask);

/* For a waiter who does not fit: sets free places aside in each of `options`, up to the quantity.
 * It does so in the event too, if `in_event` is set and the options have room. The journal must be
 * empty. */
void room_set_aside(Room *room, const OptionSet *options, int64_t quantity, bool in_event);

/* Whether a registration with these options would draw on the reserves of several options at
 * once. */
bool room_uses_several_reserves(const Context *context, const OptionSet *options);

/* When some reserved places next become everyone's, or NONE. */
int64_t room_next_release_ms(const Context *context, const Event *event);
