/* Drawing a hall row by row: each seat if they fit, and otherwise a bar for each row. */
#pragma once

#include "reports/dashboard/canvas.h"

void hall_map_add(Buffer *out, Style style, Hall hall);
