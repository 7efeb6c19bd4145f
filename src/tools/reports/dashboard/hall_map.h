/* Drawing a hall row by row: each seat if they fit, and otherwise a bar for each row. */
#pragma once

#include "reports/dashboard/canvas.h"

/* `runs` is a list of SeatRun. */
void hall_map_add(Buffer *out, Style style, List runs);
