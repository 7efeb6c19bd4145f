#include "rules/ids/deletion.h"
#include "store/tables/table.h"

static const Column COLUMNS[] = {
    {"name", offsetof(DeletedEventRow, name), TEXT},
    {"request_id", offsetof(DeletedEventRow, request_id), TEXT},
    {"forget_ms", offsetof(DeletedEventRow, forget_ms), NUMBER},
};

static const Column ID = {"event_id", offsetof(DeletedEventRow, id), NUMBER};
static const Shape SHAPE = {ARRAY(COLUMNS)};

static const Query QUERIES[] = {
    {NEED_DELETED_EVENTS, &SHAPE, "headcount_deleted_events t" INDEX("by_name"), PICK_EACH,
     .rest = "name=:name", .extra = &ID},
};

const Table DELETED_EVENTS_TABLE = {"headcount_deleted_events", &SHAPE, 0, ARRAY(QUERIES)};
