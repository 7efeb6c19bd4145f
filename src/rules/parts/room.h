/* How many places are there for the taking: those that are free, not set aside for the line, and
 * not reserved for another option. Without a limit it is INT64_MAX. */
#pragma once

#include "rules/parts/options.h"

/* Places that somebody wants, and those that they have and would give up for them. */
typedef struct {
    const OptionSet *options;
    int64_t quantity;
    const OptionSet *has_options; /* NULL if they have none. */
    int64_t has_quantity;
    bool ignores_line;
} Ask;

typedef struct {
    bool is_short;
    const Option *option; /* The first that is short, unless the event itself is. */
} Shortage;

/* The room as one asker sees it. Making it adds up all of the event's options, so that each
 * question then costs only by those that it names. It holds until a count or a setting changes. */
typedef struct {
    const Context *context;
    Event *event;
    bool ignores_line;
    bool is_closed;   /* What the event hands out is no longer good. */
    int64_t reserved; /* In all options, and not used or set aside. */
    int64_t plain_seats;
} Room;

Room room_of(const Context *context, Event *event, bool ignores_line);

/* The most that a new request with these options can take: in all, and as far as the event alone is
 * concerned. */
int64_t room_for(const Room *room, const OptionSet *options);
int64_t room_in_event(const Room *room, const OptionSet *options);

/* Only increases are checked. */
Shortage room_check(const Room *room, Ask ask);

/* For one who does not fit: sets free places aside in each of `options`, up to the quantity, and
 * in the event too if `in_event` and the options have room. The journal must be empty. */
void room_set_aside(Room *room, const OptionSet *options, int64_t quantity, bool in_event);

/* Whether places in more than one option's reserve count as used by one who has these. */
bool room_uses_several_reserves(const Context *context, const OptionSet *options);

/* When some reserved places next become everyone's, or NONE. */
int64_t room_next_release_ms(const Context *context, const Event *event);
