#include "rules/ids.h"

#include <xxhash.h>

/* Up to this many records, loading them all is cheaper than asking for a batch's ids. */
#define FEW_RECORDS 32

/* From this many ids, an event's are proved new all together. */
#define MANY_IDS 32

bool ids_has_registration(Event *event, Name *name)
{
    return name->registration ||
           event_has_item(event, &name->registration_fetch, &event->wants.registrations, name);
}

static bool has_record(Event *event, Name *name)
{
    if (name->record)
        return true;
    if (event->stored_counts.records_made <= FEW_RECORDS)
        return event_has(event, &event->records_fetch, &event->wants.all_records);
    return event_has_item(event, &name->record_fetch, &event->wants.records, name);
}

bool ids_has_id(Event *event, Name *name)
{
    Batch *batch = event->batch;
    if (name->registration || name->record || name->assumed_new)
        return true;
    if (batch->assumes_new_ids) {
        name->assumed_new = true;
        list_append(&event->assumed_names, &batch->arena, name);
        return true;
    }
    bool knows_registration = ids_has_registration(event, name);
    return has_record(event, name) && knows_registration;
}

void ids_want_proof(Event *event)
{
    bool is_many = event->assumed_names.count >= MANY_IDS;
    EACH (Name, name, event->assumed_names) {
        if (is_many && name->registration && event->stored_counts.records_made > FEW_RECORDS) {
            event->wants.registrations_proved = true;
        } else if (is_many && name->record && !name->record->lasts) {
            event->wants.records_proved = true;
        } else {
            ids_has_registration(event, name);
            has_record(event, name);
        }
    }
}

/* Each field is tagged and left out when absent, so that a new field changes no old fingerprint. */
static void add_text(Buffer *meaning, char tag, const char *text)
{
    if (!text)
        return;
    buffer_add_char(meaning, tag);
    buffer_add_bytes(meaning, text, strlen(text) + 1);
}

static void add_number(Buffer *meaning, char tag, int64_t number)
{
    if (!number)
        return;
    buffer_add_char(meaning, tag);
    buffer_add_number(meaning, number);
    buffer_add_char(meaning, '\0');
}

static void add_change(Buffer *meaning, const EventChange *change)
{
    for (int i = 0; i < TERM_COUNT; i++) {
        if (change->terms.values[i] != UNSTATED) {
            add_text(meaning, 't', TERMS[i].name);
            add_number(meaning, '=', change->terms.values[i]);
        }
    }
    EACH (const OptionLimit, option, change->options) {
        add_text(meaning, 'O', option->name);
        add_number(meaning, '=', option->capacity);
    }
}

static void add_part(Buffer *meaning, const Event *event, const Request *part)
{
    add_text(meaning, '!', op_name(part->op));
    add_text(meaning, 'e', part->event);
    add_text(meaning, 'r', part->registration);
    add_text(meaning, 'p', part->producer);
    add_text(meaning, 'u', event_key(event, part->user));
    add_text(meaning, 'c', event_key(event, part->code));
    add_number(meaning, 'q', part->quantity);
    add_number(meaning, 'm', part->min_quantity);
    add_number(meaning, 's', part->seconds);
    add_number(meaning, 'k', part->keep);
    add_number(meaning, 'w', !part->wait);
    add_number(meaning, 'l', !part->late);
    add_number(meaning, 'd', (int64_t)part->data_hash);
    EACH (const char, option, part->options)
        add_text(meaning, 'o', option);
    EACH (const Spelled, code, part->codes)
        add_text(meaning, 'C', event_key(event, *code));
    if (part->change)
        add_change(meaning, part->change);
}

int64_t ids_fingerprint(const BatchItem *item)
{
    Buffer *meaning = &item->events[0]->batch->scratch;
    buffer_clear(meaning);
    add_number(meaning, 'a', item->request->op == OP_ALL);
    EACH (const Request, part, item->request->parts)
        add_part(meaning, item->events[part_index], part);
    /* Dropping a bit keeps it clear of NONE. */
    return (int64_t)(XXH3_64bits(meaning->bytes, meaning->length) >> 1);
}

static bool made_registrations(const BatchItem *item, const Reply *reply)
{
    if (item->request->op != OP_ALL || reply_is_refusal(reply))
        return false;
    EACH (const Request, step, item->request->parts)
        if (op_registers(step->op) && event_name(item->events[step_index], step->id)->registration)
            return true;
    return false;
}

void ids_remember(const BatchItem *item, int64_t fingerprint, const Reply *reply)
{
    const Request *request = item->request;
    bool lasts = made_registrations(item, reply);
    for (uint32_t i = 0; i < request->parts.count; i++) {
        Event *event = item->events[i];
        Batch *batch = event->batch;
        Name *name = event_name(event, request->id);
        event->queue = batch->queue;
        if (event->presence != EVENT_PRESENT || name->record)
            continue;
        if (name->registration) {
            name->registration->fingerprint = fingerprint;
            continue;
        }
        name->record = ARENA_NEW(&batch->arena, Record);
        *name->record = (Record){request->id, fingerprint, reply, lasts};
        list_append(&event->new_records, &batch->arena, name->record);
        event->counts.records_made++;
    }
}

int64_t ids_forget_ms(const Batch *batch)
{
    return batch->now_ms + REMEMBER_MS;
}
