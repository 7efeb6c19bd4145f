/* Remembered requests and carts. */
#include "protocol/render.h"
#include "protocol/stored.h"
#include "rules/ids/carts.h"
#include "rules/operations/archiving.h"
#include "store/cart_count.h"
#include "store/tables/registrations.h"

static const Column RECORD_COLUMNS[] = {
    {"id", offsetof(RecordRow, id), TEXT},
    {"fingerprint", offsetof(RecordRow, fingerprint), NUMBER},
    {"refused", offsetof(RecordRow, refused), NUMBER},
    {"outcome", offsetof(RecordRow, outcome), TEXT},
    {"forget_ms", offsetof(RecordRow, forget_ms), NUMBER, DEFAULT(NONE)},
};

static void read_outcome(Arena *arena, void *row)
{
    RecordRow *record = row;
    record->reply = stored_outcome(arena, record->outcome, record->refused);
}

static void make_outcome(Context *context, RecordRow *record)
{
    buffer_clear(&context->scratch);
    if (record->is_new && render_outcome(&context->scratch, record->reply))
        record->outcome = context_keep_scratch(context);
}

static const void *write_outcome(Context *context, Write *write)
{
    RecordRow *record = arena_clone(&context->arena, write->row, sizeof *record);
    make_outcome(context, record);
    return record;
}

static const Shape RECORD_SHAPE = {ARRAY(RECORD_COLUMNS), read_outcome};

/* The numbers that a step could have in formats 1 and 2: from 1 to 50. */
#define ZERO_TO_FOUR "SELECT 0 n UNION SELECT 1 UNION SELECT 2 UNION SELECT 3 UNION SELECT 4"
#define OLD_STEPS                                                                    \
    "(SELECT 25*a.n+5*b.n+c.n+1 n FROM (SELECT 0 n UNION SELECT 1) a,(" ZERO_TO_FOUR \
    ") b,(" ZERO_TO_FOUR ") c ORDER BY 1 LIMIT 50)"

/* MySQL 8.0 does not find the outer table from an ON here, so the join is in the WHERE. */
static const Column OLD_CART_COLUMNS[] = {
    {"id", offsetof(OldCartRow, id), TEXT},
    {"EXISTS(SELECT 1 FROM " OLD_STEPS " s STRAIGHT_JOIN headcount_registrations r" INDEX(
         "by_name") " WHERE r.event_id=t.event_id AND r.name=CONCAT(t.id,'.',s.n)"
                    " AND r.fingerprint IS NULL)",
     offsetof(OldCartRow, has_lines), NUMBER, EXPRESSION},
};

static const Shape OLD_CART_SHAPE = {ARRAY(OLD_CART_COLUMNS)};

static const Query RECORD_QUERIES[] = {
    /* The index gives them by id. Asked for that order, MySQL would sort them all for each page. */
    {NEED_OLD_CARTS, &OLD_CART_SHAPE, "headcount_requests t" INDEX("by_age"), PICK_EACH,
     .rest = "forget_ms IS NULL AND event_id=:event AND id>:text LIMIT :limit"},
    {NEED_RECORD, &RECORD_SHAPE, "headcount_requests t" BY_KEY, PICK_TEXT, "id"},
};

const Table RECORDS_TABLE = {
    "headcount_requests", &RECORD_SHAPE, 1, ARRAY(RECORD_QUERIES), .before_writing = write_outcome,
    .loses_rows = true,
};

static const Column CART_COLUMNS[] = {
    {"id", offsetof(CartRow, record.id), TEXT},
    {"event_hashes", offsetof(CartRow, event_hashes), TEXT},
    {"fingerprint", offsetof(CartRow, record.fingerprint), NUMBER},
    {"refused", offsetof(CartRow, record.refused), NUMBER, DEFAULT(false)},
    {"outcome", offsetof(CartRow, record.outcome), TEXT},
    {"registrations", offsetof(CartRow, registrations), NUMBER, DEFAULT(0)},
    {"forget_ms", offsetof(CartRow, record.forget_ms), NUMBER, DEFAULT(NONE)},
};

static const Column LAST_EVENT_ID = {"last_event_id", offsetof(CartRow, last_event_id), NUMBER};

/* The row is written under the newest of its events. */
static const void *write_cart(Context *context, Write *write)
{
    CartRow *cart = (CartRow *)write->row;
    for (uint32_t i = 0; i < cart->hashes.count; i++)
        if (cart->events[i]->id > write->event->id)
            write->event = cart->events[i];
    make_outcome(context, &cart->record);
    return cart;
}

static const Shape CART_SHAPE = {ARRAY(CART_COLUMNS), read_outcome};

static const Query CART_QUERIES[] = {
    {NEED_CART, &CART_SHAPE, "headcount_carts t" BY_KEY, PICK_KEY, "id", .extra = &LAST_EVENT_ID},
};

const Table CARTS_TABLE = {
    "headcount_carts",
    &CART_SHAPE,
    1,
    ARRAY(CART_QUERIES),
    .event_column = "last_event_id",
    .before_writing = write_cart,
    .update = cart_count_write,
};
