#include "rules/ids/requests.h"

#include "base/map.h"
#include "rules/ids/id_filter.h"

typedef struct {
    const RecordRow *record;
    const Need *need;
} IdSlot;

typedef struct Records {
    Map by_id; /* IdSlot. */
} Records;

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

bool requests_is_known(const Event *event, const char *id)
{
    return registrations_find(event, id) || requests_find_record(event, id);
}

bool requests_need_stored(Context *context, Event *event, const char *id)
{
    if (requests_is_known(event, id))
        return false;
    bool needs_rows = id_filter_may_have(event, id, TABLE_REGISTRATIONS) &&
                      registrations_need(context, event, id);
    needs_rows |=
        id_filter_may_have(event, id, TABLE_RECORDS) && requests_need_record(context, event, id);
    return needs_rows;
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
    id_filter_add(event, id, TABLE_RECORDS);
    changes_write_row(context, event, TABLE_RECORDS, record, NULL);
}

void requests_receive_collision(Context *context, const Need *need, const void *row)
{
    (void)need, (void)row;
    context->assumed_wrongly = true;
}
