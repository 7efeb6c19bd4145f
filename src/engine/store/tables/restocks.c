#include "store/tables/table.h"

static const Column COLUMNS[] = {
    {"seq", offsetof(RestockRow, seq), NUMBER},
    {"producer", offsetof(RestockRow, producer), TEXT},
    {"quantity", offsetof(RestockRow, quantity), NUMBER},
    {"created_ms", offsetof(RestockRow, created_ms), NUMBER},
};

static const Shape SHAPE = {ARRAY(COLUMNS)};

static const Query QUERIES[] = {
    {NEED_OLD_SUPPLY, &SHAPE, "headcount_restocks t" BY_KEY, PICK_EACH,
     .rest = "event_id=:event AND seq>=:from AND created_ms<:number ORDER BY seq LIMIT :limit"},
};

const Table RESTOCKS_TABLE = {"headcount_restocks", &SHAPE, 1, ARRAY(QUERIES)};
