/* The protocol's limits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/clock.h"
#include "base/memory.h"

/* In place of a number: no limit, or no time. */
#define NONE INT64_MIN

#define MAX_MESSAGE_BYTES MIB
#define MAX_REPLY_BYTES (8 * MIB)
#define REJECTED_MESSAGE_BYTES KIB
#define MAX_NAME_BYTES 255
#define MAX_CART_ID_BYTES 250 /* It leaves room for a step's number. */
#define MAX_DATA_BYTES (4 * KIB)
#define MAX_QUANTITY INT64_C(1000000000)
#define MAX_POOL_QUANTITY 1000
#define MAX_CAPACITY INT64_C(1000000000000)
#define MAX_LAST_CHANGE INT64_C(1000000000000000)
#define MAX_SECONDS (30 * DAY_SECONDS)
#define MAX_EVENT_OPTIONS 1000
#define MAX_REQUEST_OPTIONS 100
#define MAX_ADDED_CODES 1000
#define MAX_STEPS 200 /* In all, nested ones included. */
#define MAX_LEVELS 3  /* Of requests that have steps, within each other. */
#define MAX_ORDER_PARTS 200
#define TOO_MANY_PARTS_TEXT \
    "may make an order of at most 200 parts, one for each event of each line"
#define MAX_ORDER_REQUEST_ID_BYTES 247 /* It leaves room for the numbers in a part's name. */
#define MAX_POSITION 10000
#define MAX_LISTED_REGISTRATIONS 10
#define MAX_PRIORITY 1000
#define MAX_EVENT_SEATS 200000
#define MAX_EVENT_RUNS MAX_EVENT_SEATS
#define MAX_RUN_SEATS 1000
#define MAX_SEATED_QUANTITY 100
#define REMEMBER_MS (7 * DAY_MS)

/* Requests in one transaction, as request_weight() counts them. */
#define BATCH_WEIGHT 4000

/* This many steps weigh as much as one request, and so do small rows such as codes to add. The more
 * carts share a transaction, the fewer times each of their events is read and written. */
#define STEPS_PER_WEIGHT 2

_Static_assert(MAX_STEPS <= BATCH_WEIGHT, "a cart must fit into a transaction");

/* Whether a time, which may be NONE, has come. */
static inline bool time_has_come(int64_t time_ms, int64_t now_ms)
{
    return time_ms != NONE && time_ms <= now_ms;
}

/* Either may be NONE. */
static inline int64_t earlier_of(int64_t a_ms, int64_t b_ms)
{
    return a_ms == NONE || (b_ms != NONE && b_ms < a_ms) ? b_ms : a_ms;
}
