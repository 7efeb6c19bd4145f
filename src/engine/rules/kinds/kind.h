/* What an event hands out: plain places, codes or seats. Codes and seats are called items. Each
 * kind has a folder beside this file, with the ops that supply it. Other rules may check a
 * request's `code` or `seats` field, but reach the items themselves through these functions. A
 * function that a kind does not need is NULL. */
#pragma once

#include "base/numbers.h"
#include "rules/places/options.h"
#include "rules/places/registrations.h"
#include "rules/result.h"

struct Grant;

/* The items that a request asks for by name. */
typedef struct {
    Numbers items;
    const Option *price_class; /* The class of the items, or NULL. */
} Picks;

typedef struct Kind {
    int64_t most_quantity;
    const char *quantity_refusal;
    const char *restock_refusal; /* The message that refuses a `restock`, or NULL. */

    bool voids_items; /* What a cancel gives back is not sold again, whether or not it was used. */

    /* Asks for the rows that every transaction on the event needs. */
    bool (*need_basics)(Context *context, Event *event);

    /* Asks for the rows that a request is likely to need. */
    void (*prefetch)(Context *context, Event *event, const Request *request);

    /* Asks for the items that a registration's row lists. */
    bool (*need_items)(Context *context, Event *event, const RegistrationRow *row);

    /* Finds the items that a request asks for, and adds their price class to `*options` unless that
     * is NULL. It is called for events of every kind, to refuse items that the event cannot have.
     */
    Result (*pick)(Context *context, Event *event, const Request *request, Picks *picks,
                   OptionSet **options);

    /* Takes the items that a request gives back out of `next`, and counts them. Like `pick`, it is
     * called for events of every kind. */
    Result (*give_up)(Context *context, Event *event, const Request *request, RegistrationRow *next,
                      int64_t *count);

    /* Why the event hands out no more items, or NULL. */
    const char *(*why_closed)(const Context *context, const Event *event);

    /* The most adjacent items that are free. */
    int64_t (*largest_block)(Context *context, Event *event, const Option *price_class);

    /* Refuses a grant that cannot have the items that it picks or keeps. */
    Result (*check)(Context *context, Event *event, struct Grant *grant);

    /* Makes the items fit a registration's next row. It keeps those that `next` lists, as far as
     * its places go, and takes the best free ones for the rest. With `reuses`, those that it gives
     * up go out again even if they have been shown. */
    Outcome (*fit)(Context *context, Event *event, const RegistrationRow *row,
                   RegistrationRow *next, bool reuses);

    /* Takes `count` of the items that `was` had and `now` lacks off sale. The caller has lowered
     * the limits. */
    void (*withdraw)(Context *context, Event *event, const RegistrationRow *was,
                     const RegistrationRow *now, int64_t count);

    /* Does what the clock has made due. */
    Outcome (*catch_up)(Context *context, Event *event);

    /* Names a registration's items in a reply. `need_items` must have loaded them. */
    void (*describe)(Context *context, Event *event, const RegistrationRow *row, Reply *reply);

    bool (*need_recount)(Context *context, Event *event);
    void (*recount)(Context *context, Event *event);

    void (*write)(Context *context, Event *event);
} Kind;

static inline bool kind_need_items(Context *context, Event *event, const RegistrationRow *row)
{
    return event->kind->need_items && event->kind->need_items(context, event, row);
}

static inline const char *kind_why_closed(const Context *context, const Event *event)
{
    return event->kind->why_closed ? event->kind->why_closed(context, event) : NULL;
}

/* Whether a registration's places can be together or apart. */
static inline bool kind_has_blocks(const Event *event)
{
    return event->kind->largest_block != NULL;
}

/* About how many of `wanted` one registration would get, for a split that cannot ask yet. */
static inline int64_t kind_likely_share(const Event *event, int64_t wanted)
{
    int64_t share = MIN_OF(wanted, event->kind->most_quantity);
    int64_t available = event_available(event);
    return available == NONE ? share : MIN_OF(share, available);
}

static inline Result kind_check_quantity(const Event *event, int64_t quantity)
{
    return quantity > event->kind->most_quantity
               ? refuse_invalid(event, "quantity", event->kind->quantity_refusal)
               : passed();
}
