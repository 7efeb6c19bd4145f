#include "rules/request.h"

#include <stdlib.h>

uint32_t request_weight(const Request *request)
{
    const RareFields *rare = request->rare;
    uint32_t small_rows = rare->option_changes.count + rare->codes.count + rare->labels.count +
                          (uint32_t)llabs(rare->to - rare->from);
    return MAX_OF((request->parts.count + small_rows) / STEPS_PER_WEIGHT, 1U);
}
