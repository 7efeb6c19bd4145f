#include "rules/request.h"

#include <stdlib.h>

#define SMALL_ROWS_PER_REQUEST 4

uint32_t request_weight(const Request *request)
{
    const RareFields *rare = request->rare;
    uint32_t small_rows = rare->option_changes.count + rare->codes.count + rare->labels.count +
                          (uint32_t)llabs(rare->to - rare->from);
    return request->parts.count + small_rows / SMALL_ROWS_PER_REQUEST;
}
