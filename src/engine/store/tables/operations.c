#include "rules/operations/operation.h"
#include "store/tables/table.h"

#define AT(member) offsetof(OperationRow, member)

static const Column COLUMNS[] = {
    {"op", AT(op), TEXT},
    {"request_id", AT(request_id), TEXT},
    {"fingerprint", AT(fingerprint), NUMBER},
    {"user_key", AT(user_key), TEXT},
    {"cancels", AT(cancels), NUMBER},
    {"stage", AT(stage), NUMBER},
    {"done_to", AT(done_to), NUMBER},
    {"done_count", AT(done_count), NUMBER},
    {"done_to_key", AT(done_to_key), TEXT},
    {"before_ms", AT(before_ms), NUMBER},
    {"takes_sales", AT(takes_sales), NUMBER},
};

static const Shape SHAPE = {ARRAY(COLUMNS)};

static const Query QUERIES[] = {
    {NEED_OPERATION, &SHAPE, "headcount_operations t" BY_KEY, PICK_EVENT},
};

const Table OPERATIONS_TABLE = {"headcount_operations", &SHAPE, 0, ARRAY(QUERIES)};
