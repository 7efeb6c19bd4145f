/* Loading ahead. The rules would ask for each row as they came to it, a round trip at a time; the
 * plan asks at once for all that a batch is likely to need. Some rows show which others are needed,
 * so it runs until it wants nothing more. */
#pragma once

#include "rules/batch.h"

void plan_loads(Batch *batch);
