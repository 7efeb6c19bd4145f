/* The protocol's limits, and the bounds on one transaction. */
#pragma once

#include <stdint.h>

#include "base/clock.h"
#include "base/memory.h"

/* In place of a number: no limit, or no time. */
#define NONE INT64_MIN

#define MAX_MESSAGE_BYTES MIB
#define REJECTED_MESSAGE_BYTES KIB
#define MAX_NAME_BYTES 255
#define MAX_ALL_ID_BYTES 250
#define MAX_DATA_BYTES (4 * KIB)
#define MAX_QUANTITY INT64_C(1000000000)
#define MAX_POOL_QUANTITY 1000
#define MAX_CAPACITY INT64_C(1000000000000)
#define MAX_SECONDS (30 * DAY_SECONDS)
#define MAX_EVENT_OPTIONS 1000
#define MAX_REQUEST_OPTIONS 16
#define MAX_ADDED_CODES 1000
#define MAX_STEPS 50
#define MAX_POSITION 10000
#define MAX_LISTED_REGISTRATIONS 10
#define REMEMBER_MS (7 * DAY_MS)

/* Requests in one transaction, as request_weight() counts them. */
#define BATCH_WEIGHT 2000
/* Expiries and promotions in one transaction. */
#define BATCH_CHORES 2000
/* Rows of options and codes that one transaction loads ahead of need. */
#define BATCH_PLANNED_ROWS 20000
/* A transaction stops deciding once its replies take this much, or it has walked this many lanes of
 * waitlists: the loop does nothing else while it decides. */
#define BATCH_REPLY_BYTES (8 * MIB)
#define BATCH_LANES_WALKED 200000

_Static_assert(MAX_STEPS <= BATCH_WEIGHT, "an all must fit into a transaction");
