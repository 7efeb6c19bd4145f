/* The orders that a transaction has met: their rows, and the ids of their requests. An order
 * belongs to no event, so loading its row locks it. The context's arena owns them. */
#pragma once

#include "base/map.h"
#include "base/text.h"
#include "rules/ids/requests.h"
#include "rules/orders/order_lines.h"

typedef struct {
    const char *name;
    int64_t version; /* 0 while no order has been made, and the row only keeps refused ids. */
    int64_t state; /* Held, confirmed or cancelled. Its parts say whether a held one has expired. */
    int64_t expires_ms;
    int64_t hold_seconds; /* The shortest among the events of its first request. */
    const char *lines;
    int64_t registrations; /* How many of all that it ever made are still stored. */
    int64_t sold_parts;    /* How many were confirmed, and have not been cancelled since. */
    int64_t restarts;      /* How many edits have found it emptied or erased. */
    int64_t kept_until_ms; /* A week after its last request. */
    int64_t forget_ms;     /* The same, but NONE while it has registrations. */
} OrderRow;

typedef struct {
    RecordRow record; /* First, so that an OrderRecordRow is also its record. */
    const char *order;
} OrderRecordRow;

typedef struct Order {
    OrderRow row;
    const OrderRow *stored; /* NULL if it has no row yet. */
    List lines;             /* OrderLine, sorted by name. */
    Need *need;
    Map records;
    /* It stands where needs, writes and a batch's order of requests want an event. It has the
     * order's name, and is always absent. */
    Event scope;
} Order;

/* Finds or adds one, which is empty until it is loaded. */
Order *orders_find(Context *context, const char *name);

/* Order: all that have been met. */
List orders_all(const Context *context);
bool orders_have(const Context *context, const char *name);

bool order_need(Context *context, Order *order);

/* For a rule that has a part, and not the order's other events. A registration that is no part
 * needs nothing. */
bool orders_need_for_part(Context *context, const RegistrationRow *part);

/* For a confirmed part that is being cancelled, whose order is loaded. The order must know at once,
 * because the part may be archived or deleted later. */
void orders_note_refund(Context *context, const RegistrationRow *part);

/* The order must be loaded. */
bool order_need_record(Context *context, Order *order, const char *id);
const RecordRow *order_find_record(const Order *order, const char *id);

/* Records the context's present cause. There is no undoing it. */
void order_remember(Context *context, Order *order, Reply *reply);

/* Whether the order has been restarted since this success. */
bool order_has_restarted_since(const Order *order, const RecordRow *record);

void orders_write(Context *context);
