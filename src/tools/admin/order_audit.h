/* Comparing each order with its registrations. Every comparison is one statement, so it sees one
 * snapshot and is safe on a live system. Every call blocks. */
#pragma once

#include "base/list.h"
#include "base/map.h"
#include "store/client/query.h"

/* It starts zeroed, and its arena owns what it keeps. */
typedef struct {
    int64_t order_count;
    Map differing;   /* By name. */
    Map unrepaired;  /* Those of them that differ in more than a tally which was mended. */
    List miscounted; /* Of the orders whose tally of registrations is wrong. */
    Arena arena;
} OrderAudit;

/* Prints each difference. With an `event`, it looks only at the parts in that event. */
bool order_audit_run(OrderAudit *audit, MYSQL *mysql, const char *event, bool repairs,
                     Problem *problem);
