#include "rules/request.h"

#include <stdlib.h>

const RareFields NO_RARE_FIELDS = {0};

Fault request_count_picks(Request *request)
{
    int64_t count = request->rare->seats.count;
    if (count > MAX_SEATED_QUANTITY)
        return (Fault){"seats", "has more than 100 names"};
    if (count && request->quantity && request->quantity != count)
        return (Fault){"quantity", "is not the number of seats"};
    if (count)
        request->quantity = count;
    return (Fault){0};
}

uint32_t request_weight(const Request *request)
{
    const RareFields *rare = request->rare;
    uint32_t small_rows = rare->option_changes.count + rare->codes.count + rare->labels.count +
                          (uint32_t)llabs(rare->to - rare->from);
    return MAX_OF((request->leaves.count + small_rows) / STEPS_PER_WEIGHT, 1U);
}
