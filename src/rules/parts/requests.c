#include "rules/parts/requests.h"

#include <ctype.h>

#include "base/map.h"
#include "base/text.h"
#include "rules/changes.h"
#include "rules/parts/owners.h"

/* Up to this many records, loading them all is cheaper than asking for a batch's ids. */
#define FEW_RECORDS 32

/* From this many ids, one join checks all of an event's for less than asking for each. */
#define MANY_IDS 32

typedef struct {
    const RecordRow *record;
    const Need *need;
} IdSlot;

typedef struct Records {
    Map by_id; /* IdSlot. */
    const Need *all;
    List assumed_ids; /* Their texts. Some may be there twice. */
} Records;

/* The bits are stored. */
static int64_t kind_of(const char *id, TableId table)
{
    const char *dot = strrchr(id, '.');
    bool is_like_step = dot && isdigit((unsigned char)dot[1]);
    return (table == TABLE_RECORDS ? 4 : 1) << is_like_step;
}

static bool may_be_stored(const Event *event, const char *id, TableId table)
{
    return event->stored->kinds_of_ids & kind_of(id, table);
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
    int64_t count = event->stored->records_made;
    if (count <= FEW_RECORDS)
        return count && need_once(context, &EVENT_PART(event, records)->all,
                                  (Need){NEED_ALL_RECORDS, .event = event,
                                         .receive = receive_record, .limit = count});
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
        may_be_stored(event, id, TABLE_REGISTRATIONS) && registrations_need(context, event, id);
    needs_rows |=
        may_be_stored(event, id, TABLE_RECORDS) && requests_need_record(context, event, id);
    return needs_rows;
}

void requests_assume_new(Event *event, const char *id)
{
    List *assumed = &EVENT_PART(event, records)->assumed_ids;
    if (event->id && list_last(*assumed) != id && !is_known(event, id))
        list_append(assumed, event->arena, id);
}

static int64_t forget_ms(const Context *context)
{
    return context->now_ms + REMEMBER_MS;
}

void requests_note_copy(Context *context, Event *event, PersonalCopyRow copy)
{
    if (copy.user_key)
        changes_write_row(context, event, TABLE_PERSONAL_COPIES, ARENA_CLONE(&context->arena, copy),
                          NULL);
}

/* A refused `all` is recorded with each of its events. Only the registration's own event keeps who
 * has it, so that an erasure there leaves no copy. */
static void note_person(Context *context, Event *event, RecordRow *record)
{
    const RegistrationView *view = record->refused ? record->reply->registration_view : NULL;
    if (!view || (!view->user && !view->data))
        return;
    if (!text_equals(record->reply->event, event->row.name)) {
        record->erased = ERASED_USER_AND_DATA;
        return;
    }
    /* The giver is among them because a refused `all` may show a transfer that was undone. */
    const char *keys[] = {
        view->user_key, view->data_user_key,
        owners_data_key(&context->arena, record->reply->registration, view->data)};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        requests_note_copy(context, event,
                           (PersonalCopyRow){keys[i], record->id, record->forget_ms});
}

void requests_remember(Context *context, Event *event, const Reply *reply, bool lasts)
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
    *record = (RecordRow){.id = id,
                          .fingerprint = context->cause.fingerprint,
                          .refused = reply_is_refusal(reply),
                          .forget_ms = lasts ? NONE : forget_ms(context),
                          .reply = reply,
                          .is_new = true};
    note_person(context, event, record);
    slot->record = record;
    event->row.records_made++;
    event->row.kinds_of_ids |= kind_of(id, TABLE_RECORDS);
    changes_write_row(context, event, TABLE_RECORDS, record, NULL);
}

void requests_erase(Context *context, Event *event, const RecordRow *record, Erased erased)
{
    RecordRow *row = ARENA_CLONE(&context->arena, *record);
    row->erased = erased;
    changes_write_row(context, event, TABLE_RECORDS, row, record);
    event->needs_commit = true;
}

void requests_note_names(Context *context, Event *event)
{
    (void)context;
    EACH (const Registration, registration, registrations_changed(event))
        event->row.kinds_of_ids |= kind_of(registration->row.name, TABLE_REGISTRATIONS);
}

static void receive_collision(Context *context, const Need *need, const void *row)
{
    (void)need, (void)row;
    context->assumed_wrongly = true;
}

static void receive_any_record(Context *context, const Need *need, const void *row)
{
    EACH (const char, id, need->event->records->assumed_ids)
        context->assumed_wrongly |= strcmp(id, ((const RecordRow *)row)->id) == 0;
}

/* The unique key of the table that an id went into catches a repeat there, so this checks only the
 * other table. It asks for the id itself, or returns a kind of need that checks all of the event's
 * ids at once. NEED_KIND_COUNT means that nothing more is to be asked. */
static NeedKind check_id(Context *context, Event *event, const char *id, bool may_join)
{
    const Registration *registration = registrations_find(event, id);
    const RecordRow *record = requests_find_record(event, id);
    context->assumed_wrongly |=
        (registration && registration->row.seq <= event->stored->last_seq) ||
        (record && (registration || !record->is_new));
    bool asks_records = !record && may_be_stored(event, id, TABLE_RECORDS);
    bool asks_registrations = !registration && may_be_stored(event, id, TABLE_REGISTRATIONS);
    if (asks_registrations && may_join && record && record->forget_ms != NONE)
        return NEED_RECORD_COLLISION;
    if (asks_registrations)
        need_add(context, (Need){NEED_REGISTRATION, .event = event, .receive = receive_collision,
                                 .text = id});
    if (asks_records && event->stored->records_made <= FEW_RECORDS)
        return NEED_ALL_RECORDS;
    if (asks_records && may_join && registration)
        return NEED_REGISTRATION_COLLISION;
    if (asks_records)
        need_add(context,
                 (Need){NEED_RECORD, .event = event, .receive = receive_collision, .text = id});
    return NEED_KIND_COUNT;
}

void requests_check_collisions(Context *context, Event *event)
{
    List ids = event->records ? event->records->assumed_ids : (List){0};
    bool are_needed[NEED_KIND_COUNT + 1] = {false};
    EACH (const char, id, ids)
        are_needed[check_id(context, event, id, ids.count >= MANY_IDS)] = true;
    if (are_needed[NEED_ALL_RECORDS])
        need_add(context, (Need){NEED_ALL_RECORDS, .event = event, .receive = receive_any_record});
    for (NeedKind kind = NEED_REGISTRATION_COLLISION; kind <= NEED_RECORD_COLLISION; kind++)
        if (are_needed[kind])
            need_add(context,
                     (Need){kind, .event = event, .receive = receive_collision,
                            .number = forget_ms(context), .from = event->stored->last_seq + 1,
                            .to = event->row.last_seq, .limit = 1});
}
