/* The one way to gain places. A register, a change, a confirm, a late confirm, an admit and a
 * promotion all come here, and say which checks they waive. The checks are in the protocol's order:
 *
 *     the times of the sale      not_open, closed
 *     the user's limits          user_limit
 *     the items that it names    code_taken, seat_taken, leaves_lone_seat
 *     the room                   full
 *
 * Only increases are checked, and nothing waives a taken item or the room. */
#pragma once

#include "rules/kinds/kind.h"
#include "rules/places/room.h"

/* A request's `override` is a set of these. */
typedef enum {
    WAIVE_WINDOW = OVERRIDE_WINDOW,
    WAIVE_LINE = OVERRIDE_LINE,
    WAIVE_USER_LIMIT = OVERRIDE_USER_LIMIT,
    WAIVE_LONE_SEATS = OVERRIDE_LONE_SEATS,
    WAIVE_TIMES_AND_LIMITS = 1 << 16, /* It passed them when it was held, or joined the line. */
} Waiver;

typedef struct Grant {
    Registration *registration; /* NULL for a new one, until it is granted. */
    RegistrationRow next;       /* What it is to become. */
    int64_t waivers;
    Picks picks;
    int64_t replaced;      /* How many items `next` has given up, to get others. */
    int64_t most_quantity; /* Optional: it takes as many as fit, from `next.quantity` to this. */

    /* grant_places() fills these in. */
    const RegistrationRow *row; /* What it is now. A new one has no state. */
    Ask ask;
} Grant;

/* It has passed once the registration is `next`. After anything else the caller undoes the journal.
 */
Result grant_places(Context *context, Event *event, Grant *grant);
