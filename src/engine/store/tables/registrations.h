/* What other tables' queries use of registrations. */
#pragma once

#include "store/tables/table.h"

extern const Shape REGISTRATION_SHAPE;

/* A SumsRow whose first sum is the number of rows. */
extern const Shape ROW_COUNT_SHAPE;

#define IS_LIVE " state IN ('confirmed','held','waiting','entered')"

/* What can be archived, without sales and with them. A lottery's list needs its entries. */
#define IS_ENDED " priority IS NULL AND state IN ('cancelled','expired')"
#define IS_FINISHED \
    " priority IS NULL AND state IN ('cancelled','expired','confirmed') AND wants IS NULL"

/* For a row of the table called t that names a registration. */
#define IS_GONE(column)                                          \
    " NOT EXISTS(SELECT 1 FROM headcount_registrations r" INDEX( \
        "by_name") " WHERE r.event_id=t.event_id AND r.name=t." column ")"
