#include "store/write.h"

#include "protocol/render.h"
#include "rules/ids.h"
#include "store/sql/insert.h"
#include "store/sql/text.h"

static const char *keep_scratch(Batch *batch)
{
    return arena_copy(&batch->arena, batch->scratch.bytes, batch->scratch.length);
}

static const char *ordinals_of(const Registration *registration)
{
    if (registration->stored_codes || !registration->codes.count)
        return registration->stored_codes;
    Batch *batch = registration->event->batch;
    buffer_clear(&batch->scratch);
    EACH (const Code, code, registration->codes)
        sql_add(&batch->scratch, code_index ? ",?n" : "?n", code->ordinal);
    return keep_scratch(batch);
}

static void add_new_registration(Insert *insert, const Registration *r)
{
    const char *user_key = r->user ? r->user->key : NULL;
    const char *spelling = user_key && strcmp(user_key, r->user_spelling) ? r->user_spelling : NULL;
    const char *ordinals = ordinals_of(r);
    INSERT_ROW(insert, NUMBER("event_id", r->event->id), NUMBER("seq", r->seq),
               TEXT("name", r->name), NUMBER("fingerprint", r->fingerprint),
               NUMBER("created_ms", r->created_ms),
               NUMBER_UNLESS("state", r->state, STATE_CONFIRMED),
               NUMBER_UNLESS("quantity", r->quantity, 1), TEXT_IF_ANY("user_key", user_key),
               TEXT_IF_ANY("user_spelling", spelling), TEXT_IF_ANY("options", r->options->json),
               TEXT_IF_ANY("data", r->data), NUMBER_UNLESS("is_hold", r->is_hold, false),
               NUMBER_UNLESS("expires_ms", r->expires_ms, NONE), TEXT_IF_ANY("codes", ordinals));
}

static void add_new_registrations(Insert *insert, const Event *event)
{
    EACH (const Registration, registration, event->changed_registrations)
        if (registration->is_new)
            add_new_registration(insert, registration);
}

static void add_changed_registrations(Insert *insert, const Event *event)
{
    EACH (const Registration, r, event->changed_registrations)
        if (!r->is_new && r->changed)
            INSERT_ROW(insert, NUMBER("event_id", event->id), NUMBER("seq", r->seq),
                       TEXT("name", ""), NUMBER("created_ms", 0), NUMBER("state", r->state),
                       NUMBER("quantity", r->quantity), NUMBER("expires_ms", r->expires_ms),
                       TEXT("codes", ordinals_of(r)));
}

static void add_records(Insert *insert, const Event *event)
{
    Batch *batch = event->batch;
    EACH (const Record, record, event->new_records) {
        buffer_clear(&batch->scratch);
        const char *outcome =
            render_outcome(&batch->scratch, record->reply) ? keep_scratch(batch) : NULL;
        INSERT_ROW(insert, NUMBER("event_id", event->id), TEXT("id", record->id),
                   NUMBER("fingerprint", record->fingerprint),
                   NUMBER("refused", reply_is_refusal(record->reply)),
                   TEXT_IF_ANY("outcome", outcome),
                   NUMBER("forget_ms", record->lasts ? NONE : ids_forget_ms(batch)));
    }
}

static void add_options(Insert *insert, const Event *event)
{
    EACH (const Option, option, event->options)
        if (option->changed && option->exists)
            INSERT_ROW(insert, NUMBER("event_id", event->id), TEXT("name", option->name),
                       NUMBER("capacity", option->capacity),
                       NUMBER("confirmed", option->tally.confirmed),
                       NUMBER("held", option->tally.held));
}

static void add_timers(Insert *insert, const Event *event)
{
    EACH (const Timer, timer, event->new_timers)
        INSERT_ROW(insert, NUMBER("event_id", event->id), NUMBER("due_ms", timer->due_ms),
                   NUMBER("first_seq", timer->first_seq), NUMBER("last_seq", timer->last_seq));
}

static void add_lanes(Insert *insert, const Event *event)
{
    EACH (const Lane, lane, event->waitlist.lanes)
        if (lane->head_seq != lane->stored_head_seq && lane->head_seq != NONE)
            INSERT_ROW(insert, NUMBER("event_id", event->id), NUMBER("lane", lane->number),
                       TEXT("options", lane->options->json), NUMBER("quantity", lane->quantity),
                       NUMBER("head_seq", lane->head_seq));
}

static void add_waiters(Insert *insert, const Event *event)
{
    EACH (const Lane, lane, event->waitlist.lanes)
        EACH (const Registration, waiter, lane->joined)
            if (waiter->state == STATE_WAITING && waiter->quantity == lane->quantity)
                INSERT_ROW(insert, NUMBER("event_id", event->id), NUMBER("seq", waiter->seq),
                           NUMBER("lane", lane->number));
}

static void add_code(Insert *insert, const Event *event, const Code *code)
{
    INSERT_ROW(insert, NUMBER("event_id", event->id), NUMBER("ordinal", code->ordinal),
               TEXT("code_key", code->key), TEXT("spelling", code->spelling),
               NUMBER("state", code->state), NUMBER("registration_seq", code->registration_seq),
               NUMBER("redeemed_ms", code->redeemed_ms));
}

static void add_new_codes(Insert *insert, const Event *event)
{
    EACH (const Code, code, event->pool.added)
        add_code(insert, event, code);
}

static void add_changed_codes(Insert *insert, const Event *event)
{
    EACH (const Code, code, event->pool.changed)
        if (!code->is_new && code->changed)
            add_code(insert, event, code);
}

static void add_restocks(Insert *insert, const Event *event)
{
    EACH (const Restock, restock, event->restocks)
        INSERT_ROW(insert, NUMBER("event_id", event->id), NUMBER("seq", restock->seq),
                   TEXT("producer", restock->producer), NUMBER("quantity", restock->quantity),
                   NUMBER("created_ms", event->batch->now_ms));
}

static void add_notices(Insert *insert, const Event *event)
{
    Batch *batch = event->batch;
    EACH (const Notice, notice, event->notices) {
        buffer_clear(&batch->scratch);
        render_notice(&batch->scratch, notice, event->id, batch->now_ms);
        INSERT_ROW(insert, TEXT("queue", event->queue), NUMBER("event_id", event->id),
                   NUMBER("number", notice->number), TEXT("notice", keep_scratch(batch)));
    }
}

/* An upsert of rows that are known to exist is how one statement gives them different values. */
static const struct {
    const char *table;
    void (*add_rows)(Insert *insert, const Event *event);
    size_t kept_cells;
} WRITES[] = {
    {"headcount_registrations", add_new_registrations},
    {"headcount_registrations", add_changed_registrations, .kept_cells = 4},
    {"headcount_requests", add_records},
    {"headcount_options", add_options, .kept_cells = 2},
    {"headcount_timers", add_timers},
    {"headcount_lanes", add_lanes, .kept_cells = 4},
    {"headcount_waiters", add_waiters, .kept_cells = 2},
    {"headcount_codes", add_new_codes},
    {"headcount_codes", add_changed_codes, .kept_cells = 4},
    {"headcount_restocks", add_restocks},
    {"headcount_outbox", add_notices},
};

void write_rows(Statements *statements, Arena *arena, List events)
{
    for (size_t i = 0; i < COUNT_OF(WRITES); i++) {
        Insert insert = {statements, arena, WRITES[i].table, WRITES[i].kept_cells};
        EACH (const Event, event, events)
            WRITES[i].add_rows(&insert, event);
        insert_end(&insert);
    }
}
