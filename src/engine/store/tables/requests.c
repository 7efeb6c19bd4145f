/* Remembered requests and carts. */
#include "protocol/render.h"
#include "protocol/stored.h"
#include "rules/ids/carts.h"
#include "rules/operations/archiving.h"
#include "store/cart_count.h"
#include "store/sql/text.h"
#include "store/tables/registrations.h"

static const Column RECORD_COLUMNS[] = {
    {"id", offsetof(RecordRow, id), TEXT},
    {"fingerprint", offsetof(RecordRow, fingerprint), NUMBER},
    {"refused", offsetof(RecordRow, refused), NUMBER},
    {"outcome", offsetof(RecordRow, outcome), TEXT},
    {"forget_ms", offsetof(RecordRow, forget_ms), NUMBER, DEFAULT(NONE)},
    {"decided_ms", offsetof(RecordRow, decided_ms), NUMBER_ZERO_IF_NULL},
    {"registration_seq", offsetof(RecordRow, registration_seq), NUMBER_ZERO_IF_NULL},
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
#define OLD_CART_HAS_LINES                                                              \
    "EXISTS(SELECT 1 FROM " OLD_STEPS " s STRAIGHT_JOIN headcount_registrations r"      \
    " FORCE INDEX(by_name) WHERE r.event_id=t.event_id AND r.name=CONCAT(t.id,'.',s.n)" \
    " AND r.fingerprint IS NULL)"

/* Whether the row of the table t is still kept for the KeptFor that these columns give. */
#define IS_NEEDED_FOR(event_id, seq)                                   \
    "IF(" seq ",EXISTS(SELECT 1 FROM headcount_registrations r" BY_KEY \
    " WHERE r.event_id=" event_id " AND r.seq=" seq "),"               \
    "EXISTS(SELECT 1 FROM headcount_events e FORCE INDEX(by_id)"       \
    " WHERE e.id=" event_id " AND e.archived_before_ms<=t.decided_ms))"

#define RECORD_IS_NEEDED                          \
    "IF(t.decided_ms IS NULL," OLD_CART_HAS_LINES \
    "," IS_NEEDED_FOR("t.event_id", "t.registration_seq") ")"

#define CART_IS_NEEDED                                                                       \
    "EXISTS(SELECT 1 FROM JSON_TABLE(t.kept_for,'$[*]' COLUMNS(event_id BIGINT PATH '$[0]'," \
    "seq BIGINT PATH '$[1]')) k WHERE " IS_NEEDED_FOR("k.event_id", "k.seq") ")"

static const Column LASTING_COLUMNS[] = {
    {"id", offsetof(LastingRow, id), TEXT},
    {"decided_ms", offsetof(LastingRow, decided_ms), NUMBER_ZERO_IF_NULL},
};

static const Shape LASTING_SHAPE = {ARRAY(LASTING_COLUMNS)};

static const Column RECORD_NEED = {RECORD_IS_NEEDED, offsetof(LastingRow, is_needed), NUMBER,
                                   EXPRESSION};
static const Column CART_NEED = {CART_IS_NEEDED, offsetof(LastingRow, is_needed), NUMBER,
                                 EXPRESSION};

static const Query RECORD_QUERIES[] = {
    /* The index gives them by id. Asked for that order, MySQL would sort them all for each page. */
    {NEED_LASTING_RECORDS, &LASTING_SHAPE, "headcount_requests t" INDEX("by_age"), PICK_EACH,
     .rest = "forget_ms IS NULL AND event_id=:event AND id>:text LIMIT :limit",
     .extra = &RECORD_NEED},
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
    {"decided_ms", offsetof(CartRow, record.decided_ms), NUMBER_ZERO_IF_NULL},
    {"keeper_event_id", offsetof(CartRow, keeper_event_id), NUMBER_ZERO_IF_NULL},
    {"kept_for", offsetof(CartRow, kept_for_json), TEXT},
};

static const Column LAST_EVENT_ID = {"last_event_id", offsetof(CartRow, last_event_id), NUMBER};

static void make_kept_for(Context *context, CartRow *cart)
{
    Buffer *json = &context->scratch;
    buffer_clear(json);
    EACH (const KeptFor, kept_for, cart->kept_for) {
        sql_add(json, kept_for_index ? ",[?n,?n]" : "[[?n,?n]", kept_for->event->id, kept_for->seq);
        cart->keeper_event_id = kept_for->event->id;
    }
    buffer_add_char(json, ']');
    cart->kept_for_json = context_keep_scratch(context);
}

/* The row is written under the newest of its events. */
static const void *write_cart(Context *context, Write *write)
{
    CartRow *cart = (CartRow *)write->row;
    for (uint32_t i = 0; i < cart->hashes.count; i++)
        if (cart->events[i]->id > write->event->id)
            write->event = cart->events[i];
    make_outcome(context, &cart->record);
    if (cart->kept_for.count)
        make_kept_for(context, cart);
    return cart;
}

static const Shape CART_SHAPE = {ARRAY(CART_COLUMNS), read_outcome};

static const Query CART_QUERIES[] = {
    {NEED_CART, &CART_SHAPE, "headcount_carts t" BY_KEY, PICK_KEY, "id", .extra = &LAST_EVENT_ID},
    {NEED_KEPT_CARTS, &LASTING_SHAPE, "headcount_carts t" INDEX("by_age"), PICK_EACH,
     .rest = "forget_ms IS NULL AND keeper_event_id=:event AND id>:text LIMIT :limit",
     .extra = &CART_NEED},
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
