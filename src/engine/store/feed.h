/* Pages of the change feed, in the order of their rows' ids. */
#pragma once

#include "store/page.h"

void feed_init(Page *page, const char *prefix);
