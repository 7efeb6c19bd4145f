/* What other tables' queries use of registrations. */
#pragma once

#include "store/tables/table.h"

extern const Shape REGISTRATION_SHAPE;

/* A SumsRow whose first sum is the number of rows, and one that only says that there is a row. */
extern const Shape ROW_COUNT_SHAPE;
extern const Shape ANY_ROW_SHAPE;

#define IS_LIVE " state IN ('confirmed','held','waiting','entered')"
