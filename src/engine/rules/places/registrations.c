#include "rules/places/registrations.h"

#include "base/map.h"
#include "base/text.h"
#include "rules/changes.h"

typedef struct {
    Registration *registration;
    const Need *need;
} NameSlot;

typedef struct Registrations {
    Map by_name; /* NameSlot. */
    List changed;
} Registrations;

static NameSlot *slot_of(Event *event, const char *name)
{
    void **slot = map_slot(&EVENT_PART(event, registrations)->by_name, event->arena, name);
    if (!*slot)
        *slot = ARENA_NEW(event->arena, NameSlot);
    return *slot;
}

Registration *registrations_find(const Event *event, const char *name)
{
    const NameSlot *slot =
        event->registrations ? map_get(&event->registrations->by_name, name) : NULL;
    return slot ? slot->registration : NULL;
}

Registration *registrations_receive(Context *context, Event *event, const RegistrationRow *row)
{
    NameSlot *slot = slot_of(event, row->name);
    if (!slot->registration) {
        slot->registration = ARENA_NEW(event->arena, Registration);
        slot->registration->row = *row;
    }
    /* A new one has taken a name that was assumed free. */
    context->assumed_wrongly |= slot->registration->row.seq != row->seq;
    return slot->registration;
}

static void receive(Context *context, const Need *need, const void *row)
{
    registrations_receive(context, need->event, row);
}

void registrations_receive_into_list(Context *context, const Need *need, const void *row)
{
    list_append(need->owner, &context->arena, registrations_receive(context, need->event, row));
}

bool registrations_need(Context *context, Event *event, const char *name)
{
    NameSlot *slot = slot_of(event, name);
    return !slot->registration &&
           need_once(context, &slot->need,
                     (Need){NEED_REGISTRATION, .event = event, .receive = receive, .text = name});
}

void registration_set_user(const Event *event, RegistrationRow *row, Spelled user)
{
    row->user_key = event_key(event, user);
    row->user_spelling = text_equals(row->user_key, user.spelling) ? NULL : user.spelling;
}

void registration_give_places(const Context *context, RegistrationRow *row, int64_t seconds)
{
    row->state = row->is_hold ? STATE_HELD : STATE_CONFIRMED;
    if (row->is_hold)
        row->expires_ms = MAX_OF(row->expires_ms, context->now_ms + seconds * SECOND_MS);
}

void registration_take_turn(Context *context, Event *event, RegistrationRow *row)
{
    ADD(context, event->row.last_seq, 1);
    row->turn = event->row.last_seq;
}

RegistrationRow registration_draft(const Context *context, const Event *event,
                                   const Request *request)
{
    RegistrationRow row = {
        .name = request->id,
        .fingerprint = request->depth > 1 ? -request->depth : NONE,
        .created_ms = context->now_ms,
        .data = request->data.json,
        .is_hold = request->op == OP_HOLD,
        .expires_ms = NONE,
        .priority = NONE,
    };
    registration_set_user(event, &row, request->user);
    return row;
}

Registration *registrations_create(Context *context, Event *event, RegistrationRow *next)
{
    NameSlot *slot = slot_of(event, next->name);
    REQUIRE(!slot->registration);
    ADD(context, event->row.last_seq, 1);
    next->seq = event->row.last_seq;

    Registration *registration = ARENA_NEW(event->arena, Registration);
    registration->row = *next;
    registration->row.state = STATE_NONE;
    SET(context, slot->registration, registration);
    return registration;
}

void registrations_store(Context *context, Event *event, Registration *registration,
                         const RegistrationRow *row)
{
    bool is_being_made = registration->row.state == STATE_NONE;
    if (!is_being_made)
        SAVE(context, *registration);
    if (!registration->is_changed) {
        registration->is_changed = true;
        registration->stored = is_being_made ? NULL : ARENA_CLONE(event->arena, registration->row);
        APPEND(context, event->registrations->changed, registration);
    }
    registration->row = *row;
}

List registrations_changed(const Event *event)
{
    return event->registrations ? event->registrations->changed : (List){0};
}

void registrations_write(Context *context, Event *event)
{
    EACH (const Registration, registration, registrations_changed(event))
        changes_write_row(context, event, TABLE_REGISTRATIONS, &registration->row,
                          registration->stored);
}

bool registration_rows_equal(const RegistrationRow *a, const RegistrationRow *b)
{
    return a->state == b->state && a->quantity == b->quantity && a->expires_ms == b->expires_ms &&
           a->turn == b->turn && a->priority == b->priority && a->redeemed == b->redeemed &&
           a->sits_apart == b->sits_apart && a->ticket_salt == b->ticket_salt &&
           text_equals(a->user_key, b->user_key) &&
           text_equals(a->user_spelling, b->user_spelling) && text_equals(a->options, b->options) &&
           text_equals(a->data, b->data) && text_equals(a->data_user_key, b->data_user_key) &&
           text_equals(a->codes, b->codes) && text_equals(a->wants, b->wants) &&
           text_equals(a->seats, b->seats);
}
