/* Giving an order's line its places. Every place is gained through grant_places(). */
#pragma once

#include "rules/orders/order_call.h"

/* What all the lines of one request are given. */
typedef struct {
    State state; /* Held, or confirmed for a late payment. */
    int64_t waivers;
    Spelled user;    /* Of the parts that are made. */
    bool gives_user; /* To the parts that exist, too. */
} Terms;

/* The order's user, as its first part that has one and was not passed on spells it. It may be none.
 */
Spelled order_user(const OrderCall *call);

/* These two alter `line`, which must be the caller's own copy. `number` is its place in the names
 * of new parts. After anything but a pass, the caller undoes the journal. */

/* Makes the line what the request's line `wanted` asks for. Parts that it has are kept. */
Result fill_line(const OrderCall *call, Terms terms, OrderLine *line, const Request *wanted);

/* Takes anew what an unbroken line has lost by expiry. A split line is split afresh. */
Result refill_line(const OrderCall *call, Terms terms, OrderLine *line, uint32_t number);

/* Cancels a part's registration, and takes it out of its line. */
Outcome drop_part(Context *context, FoundPart found);
