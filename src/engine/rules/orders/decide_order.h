/* Deciding a request about an order: the checks that all of them share, and then the op's own
 * rule. It is to orders what decide.h is to events, and only decide.c calls it. */
#pragma once

#include "rules/orders/order_call.h"

/* Asks for the order, and for the rows that the request will likely need. */
void decide_order_prefetch(const OrderCall *call);

/* Asks for the parts' registrations, in those events that the call has. The order is loaded. */
bool decide_order_need_parts(const OrderCall *call);

/* The names of the events that the call needs and lacks. An event that serves nothing of its line
 * is needed only to split that line afresh. The order and its parts are loaded. */
List decide_order_missing_events(const OrderCall *call);

/* The order and its parts are loaded, and no event is missing. */
Result decide_order(const OrderCall *call);

/* What a request about an order means, with its lines. Its hash is stored, so it must never change.
 * An order has no `case_sensitive` of its own. */
void order_add_meaning(Buffer *meaning, const Request *request);
