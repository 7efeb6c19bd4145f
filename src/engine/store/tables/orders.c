/* Orders, and the ids of their requests. Their rows belong to no event. */
#include "rules/orders/orders.h"
#include "protocol/render.h"
#include "protocol/stored.h"
#include "store/tables/table.h"

#define AT(member) offsetof(OrderRow, member)

static const Column ORDER_COLUMNS[] = {
    {"name", AT(name), TEXT},
    {"version", AT(version), NUMBER, DEFAULT(0)},
    {"state", AT(state), NUMBER, DEFAULT(0)},
    {"expires_ms", AT(expires_ms), NUMBER, DEFAULT(0)},
    {"hold_seconds", AT(hold_seconds), NUMBER, DEFAULT(0)},
    {"parts", AT(lines), TEXT},
    {"registrations", AT(registrations), NUMBER, DEFAULT(0)},
    {"sold_parts", AT(sold_parts), NUMBER, DEFAULT(0)},
    {"restarts", AT(restarts), NUMBER, DEFAULT(0)},
    {"kept_until_ms", AT(kept_until_ms), NUMBER, DEFAULT(0)},
    {"forget_ms", AT(forget_ms), NUMBER, DEFAULT(NONE)},
};

static const Shape ORDER_SHAPE = {ARRAY(ORDER_COLUMNS)};

/* An order may have no event, or only deleted ones, so no event's lock can stand in for its own. */
static const Query ORDER_QUERIES[] = {
    {NEED_ORDER, &ORDER_SHAPE, "headcount_orders t" BY_KEY, PICK_KEY, "name", "FOR UPDATE"},
};

const Table ORDERS_TABLE = {
    "headcount_orders",   &ORDER_SHAPE,         1,
    ARRAY(ORDER_QUERIES), .has_no_event = true, .is_locked = true,
};

static const Column RECORD_COLUMNS[] = {
    {"order_name", offsetof(OrderRecordRow, order), TEXT},
    {"id", offsetof(OrderRecordRow, record.id), TEXT},
    {"fingerprint", offsetof(OrderRecordRow, record.fingerprint), NUMBER},
    {"refused", offsetof(OrderRecordRow, record.refused), NUMBER, DEFAULT(false)},
    {"outcome", offsetof(OrderRecordRow, record.outcome), TEXT},
};

static void read_outcome(Arena *arena, void *row)
{
    RecordRow *record = row;
    record->reply = stored_outcome(arena, record->outcome, record->refused);
}

/* A success seldom has an outcome, because its replay tells how the order stands by then. */
static const void *write_outcome(Context *context, Write *write)
{
    RecordRow *record = (RecordRow *)write->row;
    buffer_clear(&context->scratch);
    if (render_outcome(&context->scratch, record->reply))
        record->outcome = context_keep_scratch(context);
    return record;
}

static const Shape RECORD_SHAPE = {ARRAY(RECORD_COLUMNS), read_outcome};

static const Query RECORD_QUERIES[] = {
    {NEED_ORDER_RECORD, &RECORD_SHAPE, "headcount_order_requests t" BY_KEY, PICK_EACH,
     .rest = "order_name=:name AND id=:text"},
};

const Table ORDER_RECORDS_TABLE = {
    "headcount_order_requests",      &RECORD_SHAPE,        2, ARRAY(RECORD_QUERIES),
    .before_writing = write_outcome, .has_no_event = true,
};
