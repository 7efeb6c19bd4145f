/* What other tables' queries use of registrations. */
#pragma once

#include "store/tables/table.h"

extern const Shape REGISTRATION_SHAPE;

/* A SumsRow whose first sum is the number of rows. */
extern const Shape ROW_COUNT_SHAPE;

#define IS_LIVE " state IN ('confirmed','held','waiting','entered')"

/* The registrations that `archive` takes, without `sales` and with it. One that has a priority is
 * on a lottery's public list, and stays. */
#define IS_ENDED " priority IS NULL AND state IN ('cancelled','expired')"
#define IS_FINISHED \
    " priority IS NULL AND state IN ('cancelled','expired','confirmed') AND wants IS NULL"

/* A condition: the registration that this column of the table t names no longer exists. */
#define IS_GONE(column)                                          \
    " NOT EXISTS(SELECT 1 FROM headcount_registrations r" INDEX( \
        "by_name") " WHERE r.event_id=t.event_id AND r.name=t." column ")"
