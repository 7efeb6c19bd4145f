#include "rules/ids/requests.h"

#include <ctype.h>

#include "base/map.h"
#include "base/sha256.h"
#include "base/text.h"

/* A record sets this many bits of the filter, out of so many. A migration computes them too. */
#define BITS_PER_RECORD 3
#define FILTER_BITS 62
#define FULL_FILTER_BITS ((INT64_C(1) << FILTER_BITS) - 1)

typedef struct {
    const RecordRow *record;
    const Need *need;
} IdSlot;

typedef struct Records {
    Map by_id;        /* IdSlot. */
    List assumed_ids; /* Their texts. Some may be there twice. */
} Records;

static bool is_like_step(const char *id)
{
    const char *dot = strrchr(id, '.');
    return dot && isdigit((unsigned char)dot[1]);
}

/* The bits of `kinds_of_ids`, which are stored. Each table's is followed by one for its ids that
 * only look like a step's name. The registrations that steps did make have one of their own. */
#define REGISTRATION_IDS 1
#define RECORD_IDS 4
#define CART_IDS 16
#define IDS_LIKE_STEPS ((REGISTRATION_IDS | RECORD_IDS | CART_IDS) << 1)
#define NAMES_OF_STEPS 64

static int64_t kind_of_id(const char *id, TableId table)
{
    int64_t bit = table == TABLE_CARTS     ? CART_IDS
                  : table == TABLE_RECORDS ? RECORD_IDS
                                           : REGISTRATION_IDS;
    return bit << is_like_step(id);
}

static int64_t filter_bits(const char *id)
{
    uint8_t bytes[BITS_PER_RECORD];
    Sha256 hash = sha256_start();
    sha256_add(&hash, span_of(id));
    sha256_digest(&hash, sizeof bytes, bytes);
    int64_t bits = 0;
    for (size_t i = 0; i < sizeof bytes; i++)
        bits |= INT64_C(1) << bytes[i] % FILTER_BITS;
    return bits;
}

static bool is_full(int64_t filter)
{
    return !(FULL_FILTER_BITS & ~filter);
}

bool requests_may_have(const Event *event, const char *id, TableId table)
{
    int64_t filter = event->stored->record_filter;
    int64_t kinds = kind_of_id(id, table);
    if (kinds == REGISTRATION_IDS << 1)
        kinds |= NAMES_OF_STEPS;
    return event->stored->kinds_of_ids & kinds &&
           (table != TABLE_RECORDS || is_full(filter) || !(filter_bits(id) & ~filter));
}

bool requests_may_have_step_names(const Event *event, const char *cart_id)
{
    return event->stored->kinds_of_ids & IDS_LIKE_STEPS || is_like_step(cart_id);
}

void requests_note_id(Event *event, const char *id, TableId table)
{
    event->row.kinds_of_ids |= kind_of_id(id, table);
    if (table == TABLE_RECORDS && !is_full(event->row.record_filter))
        event->row.record_filter |= filter_bits(id);
}

static IdSlot *slot_of(Event *event, const char *id)
{
    void **slot = map_slot(&EVENT_PART(event, records)->by_id, event->arena, id);
    if (!*slot)
        *slot = ARENA_NEW(event->arena, IdSlot);
    return *slot;
}

const RecordRow *requests_find_record(const Event *event, const char *id)
{
    const IdSlot *slot = event->records ? map_get(&event->records->by_id, id) : NULL;
    return slot ? slot->record : NULL;
}

static void receive_record(Context *context, const Need *need, const void *row)
{
    const RecordRow *record = arena_clone(&context->arena, row, sizeof *record);
    IdSlot *slot = slot_of(need->event, record->id);
    if (!slot->record)
        slot->record = record;
}

bool requests_need_record(Context *context, Event *event, const char *id)
{
    IdSlot *slot = slot_of(event, id);
    return !slot->record &&
           need_once(context, &slot->need,
                     (Need){NEED_RECORD, .event = event, .receive = receive_record, .text = id});
}

static bool is_known(const Event *event, const char *id)
{
    return registrations_find(event, id) || requests_find_record(event, id);
}

bool requests_need_stored(Context *context, Event *event, const char *id)
{
    if (is_known(event, id))
        return false;
    bool needs_rows =
        requests_may_have(event, id, TABLE_REGISTRATIONS) && registrations_need(context, event, id);
    needs_rows |=
        requests_may_have(event, id, TABLE_RECORDS) && requests_need_record(context, event, id);
    return needs_rows;
}

void requests_assume_new(Event *event, const char *id)
{
    List *assumed = &EVENT_PART(event, records)->assumed_ids;
    if (event->id && list_last(*assumed) != id && !is_known(event, id))
        list_append(assumed, event->arena, id);
}

RecordRow requests_new_record(const Context *context, const Reply *reply, const KeptFor *kept_for)
{
    return (RecordRow){.id = context->cause.request_id,
                       .fingerprint = context->cause.fingerprint,
                       .refused = reply_is_refusal(reply),
                       .forget_ms = kept_for ? NONE : context->now_ms + REMEMBER_MS,
                       .decided_ms = kept_for ? context->now_ms : 0,
                       .registration_seq = kept_for ? kept_for->seq : 0,
                       .reply = reply,
                       .is_new = true};
}

void requests_remember(Context *context, Event *event, const Reply *reply, const KeptFor *kept_for)
{
    const char *id = context->cause.request_id;
    Registration *registration = registrations_find(event, id);
    if (registration) {
        registration->row.fingerprint = context->cause.fingerprint;
        return;
    }
    IdSlot *slot = slot_of(event, id);
    if (slot->record)
        return;
    RecordRow *record = ARENA_NEW(event->arena, RecordRow);
    *record = requests_new_record(context, reply, kept_for);
    slot->record = record;
    requests_note_id(event, id, TABLE_RECORDS);
    changes_write_row(context, event, TABLE_RECORDS, record, NULL);
}

void requests_note_names(Context *context, Event *event)
{
    (void)context;
    EACH (const Registration, registration, registrations_changed(event))
        event->row.kinds_of_ids |= registration_is_record(&registration->row)
                                       ? kind_of_id(registration->row.name, TABLE_REGISTRATIONS)
                                       : NAMES_OF_STEPS;
}

void requests_receive_collision(Context *context, const Need *need, const void *row)
{
    (void)need, (void)row;
    context->assumed_wrongly = true;
}

/* The unique key of the table that an id went into catches a repeat there, so this asks only about
 * the other table. */
static void check_id(Context *context, Event *event, const char *id)
{
    const Registration *registration = registrations_find(event, id);
    const RecordRow *record = requests_find_record(event, id);
    context->assumed_wrongly |=
        (registration && registration->row.seq <= event->stored->last_seq) ||
        (record && (registration || !record->is_new));
    if (!registration && requests_may_have(event, id, TABLE_REGISTRATIONS))
        need_add(context, (Need){NEED_REGISTRATION, .event = event,
                                 .receive = requests_receive_collision, .text = id});
    if (!record && requests_may_have(event, id, TABLE_RECORDS))
        need_add(context, (Need){NEED_RECORD, .event = event, .receive = requests_receive_collision,
                                 .text = id});
}

void requests_check_collisions(Context *context, Event *event)
{
    List ids = event->records ? event->records->assumed_ids : (List){0};
    EACH (const char, id, ids)
        check_id(context, event, id);
}
