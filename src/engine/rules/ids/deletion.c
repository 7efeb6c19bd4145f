#include "rules/ids/deletion.h"

#include "base/text.h"
#include "rules/changes.h"
#include "rules/ids/carts.h"
#include "rules/ids/id_filter.h"

typedef struct {
    DeletedEventRow row;
    Event event; /* Only for looking its ids up. */
} DeletedEvent;

typedef struct Deletion {
    const Need *need;
    List earlier; /* DeletedEvent. */
    bool has_started;
} Deletion;

/* A deleted event has no row that could rule a look-up out. This row stands in, and rules none
 * out. */
static const EventRow UNCOUNTED = {.kinds_of_ids = ALL_KINDS_OF_IDS, .last_seq = INT64_MAX};

static void receive_deleted_event(Context *context, const Need *need, const void *row)
{
    const DeletedEventRow *stored = row;
    if (stored->forget_ms <= context->now_ms)
        return;
    DeletedEvent *deleted = ARENA_NEW(&context->arena, DeletedEvent);
    deleted->row = *stored;
    deleted->event = (Event){.arena = &context->arena, .id = stored->id, .stored = &UNCOUNTED};
    list_append(&need->event->deletion->earlier, &context->arena, deleted);
}

static List earlier_events(const Event *event)
{
    return event->deletion ? event->deletion->earlier : (List){0};
}

bool deletion_need_id(Context *context, Event *event, const char *id)
{
    if (event->presence == EVENT_PRESENT && event->row.old_ids_until_ms <= context->now_ms)
        return false;
    Deletion *deletion = EVENT_PART(event, deletion);
    if (!deletion->need)
        deletion->need = need_add(
            context, (Need){NEED_DELETED_EVENTS, .event = event, .receive = receive_deleted_event});
    bool needs_rows = !deletion->need->is_loaded;
    EACH (DeletedEvent, deleted, deletion->earlier)
        needs_rows |= requests_need_stored(context, &deleted->event, id);
    needs_rows |= deletion->earlier.count && carts_need(context, event, id);
    return needs_rows;
}

OldId deletion_recall_id(const Context *context, const Event *event, const char *id)
{
    EACH (const DeletedEvent, deleted, earlier_events(event)) {
        const RecordRow *record = requests_find_record(&deleted->event, id);
        if (text_equals(deleted->row.request_id, id) ||
            (record && record->fingerprint == DELETION_FINGERPRINT))
            return OLD_ID_DELETED_IT;
        const Registration *registration = registrations_find(&deleted->event, id);
        if (record || (registration && registration_is_record(&registration->row)) ||
            carts_named_earlier(context, event, id, deleted->row.id))
            return OLD_ID_USED;
    }
    return OLD_ID_UNUSED;
}

void deletion_create_event(Context *context, Event *event)
{
    if (event->presence == EVENT_PRESENT)
        return;
    SET(context, event->presence, EVENT_PRESENT);
    SAVE(context, event->row.old_ids_until_ms);
    EACH (const DeletedEvent, deleted, earlier_events(event))
        event->row.old_ids_until_ms = MAX_OF(event->row.old_ids_until_ms, deleted->row.forget_ms);
}

void deletion_start(Context *context, Event *event)
{
    DeletedEventRow row = {.name = event->row.name,
                           .request_id = context->cause.request_id,
                           .forget_ms = context->now_ms + REMEMBER_MS};
    changes_write_row(context, event, TABLE_DELETED_EVENTS, ARENA_CLONE(&context->arena, row),
                      NULL);
    EVENT_PART(event, deletion)->has_started = true;
    event->needs_commit = true;
}

bool deletion_has_started(const Event *event)
{
    return event->deletion && event->deletion->has_started;
}
