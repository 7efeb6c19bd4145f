/* The list of tables. */
#pragma once

#include "store/tables/table.h"

const Table *table_of(TableId id);
const Query *query_of(NeedKind kind);
