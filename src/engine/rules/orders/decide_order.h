/* Deciding a request about an order: the checks that all of them share, and then the op's own
 * rule. It is to orders what decide.h is to events, and only decide.c calls it. */
#pragma once

#include "rules/orders/order_call.h"

/* Asks for the order, and for the rows that the request will likely need. */
void decide_order_prefetch(const OrderCall *call);

/* The names of the order's events that the call lacks. The order is loaded. */
List decide_order_missing_events(const OrderCall *call);

/* The order is loaded, and the call has all its events. */
Result decide_order(const OrderCall *call);

/* What a request about an order means, with its lines. Its hash is stored, so it must never change.
 * An order has no `case_sensitive` of its own. */
void order_add_meaning(Buffer *meaning, const Request *request);
