#include "store/tables/table.h"

static const Column COLUMNS[] = {
    {"seq", offsetof(RestockRow, seq), NUMBER},
    {"producer", offsetof(RestockRow, producer), TEXT},
    {"quantity", offsetof(RestockRow, quantity), NUMBER},
    {"created_ms", offsetof(RestockRow, created_ms), NUMBER},
};

static const Shape SHAPE = {ARRAY(COLUMNS)};

const Table RESTOCKS_TABLE = {"headcount_restocks", &SHAPE, 1};
