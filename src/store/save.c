#include "store/save.h"

#include "protocol/render.h"
#include "store/event_row.h"
#include "store/insert.h"
#include "store/lookup.h"
#include "store/sql.h"
#include "store/update.h"

#define DELETE_FROM(table) "DELETE t FROM " table " t FORCE INDEX(PRIMARY) WHERE "

static void on_new_event_row(void *context, char **row)
{
    Event *event = map_get(&((Book *)context)->events_by_name, row[0]);
    event->id = sql_number(row[1]);
}

static void add_new_names(Bulk bulk, const Book *book)
{
    EACH (const Event, event, book->events)
        if (event->is_new)
            sql_add(bulk_next(&bulk), "(?s)", event->name);
    bulk_end(&bulk);
}

void save_new_events(Script *script, Book *book)
{
    add_new_names((Bulk){script, "INSERT INTO headcount_events (name) VALUES "}, book);
    add_new_names(
        (Bulk){script, "SELECT name,id FROM headcount_events FORCE INDEX(PRIMARY) WHERE name IN (",
               ")", on_new_event_row, book},
        book);
}

static const char *ordinals_of(const Registration *registration)
{
    if (registration->stored_codes || !registration->codes.count)
        return registration->stored_codes;
    Buffer *text = &registration->event->book->scratch;
    buffer_clear(text);
    EACH (const Code, code, registration->codes)
        sql_add(text, code_index ? ",?n" : "?n", code->ordinal);
    return buffer_text(text);
}

static size_t fill_registration(const void *row, Cell cells[MOST_CELLS])
{
    const Registration *r = row;
    const char *user_key = r->user ? r->user->key : NULL;
    const char *spelling = user_key && strcmp(user_key, r->user_spelling) ? r->user_spelling : NULL;
    const Cell filled[] = {
        {"event_id", true, r->event->id},
        {"seq", true, r->seq},
        {"name", true, NONE, r->name},
        {"fingerprint", true, r->fingerprint},
        {"created_ms", true, r->created_ms},
        {"state", r->state != STATE_CONFIRMED, r->state},
        {"quantity", r->quantity != 1, r->quantity},
        {"user_key", user_key, NONE, user_key},
        {"user_spelling", spelling, NONE, spelling},
        {"options", r->options->json, NONE, r->options->json},
        {"data", r->data, NONE, r->data},
        {"is_hold", r->is_hold, r->is_hold},
        {"expires_ms", r->expires_ms != NONE, r->expires_ms},
        {"codes", r->codes.count, NONE, ordinals_of(r)},
    };
    memcpy(cells, filled, sizeof filled);
    return COUNT_OF(filled);
}

static void write_new_registrations(Script *script, Arena *arena, List events)
{
    static const Table REGISTRATIONS = {"headcount_registrations", fill_registration};
    List rows = {0};
    EACH (const Event, event, events)
        EACH (const Registration, registration, event->changed_registrations)
            if (registration->is_new)
                list_append(&rows, arena, registration);
    insert_rows(script, &REGISTRATIONS, rows);
}

static void add_changed_registrations(Bulk *bulk, const Event *event)
{
    EACH (const Registration, r, event->changed_registrations)
        if (!r->is_new && r->changed)
            sql_add(bulk_next(bulk), "(?n,?n,'',0,?i,?n,?o,?s)", event->id, r->seq, r->state,
                    r->quantity, r->expires_ms, ordinals_of(r));
}

static void add_records(Bulk *bulk, const Event *event)
{
    Book *book = event->book;
    EACH (const Record, record, event->new_records) {
        buffer_clear(&book->scratch);
        bool has_outcome = render_outcome(&book->scratch, record->reply);
        sql_add(bulk_next(bulk), "(?n,?s,?n,?i,?s,?o)", event->id, record->id, record->fingerprint,
                reply_is_refusal(record->reply), has_outcome ? buffer_text(&book->scratch) : NULL,
                record->lasts ? NONE : book->now_ms + REMEMBER_MS);
    }
}

static void add_options(Bulk *bulk, const Event *event)
{
    EACH (const Option, option, event->options)
        if (option->changed && option->exists)
            sql_add(bulk_next(bulk), "(?n,?s,?o,?n,?n)", event->id, option->name, option->capacity,
                    option->tally.confirmed, option->tally.held);
}

static void add_timers(Bulk *bulk, const Event *event)
{
    EACH (const Timer, timer, event->new_timers)
        sql_add(bulk_next(bulk), "(?n,?n,?n,?n)", event->id, timer->due_ms, timer->first_seq,
                timer->last_seq);
}

static void add_lanes(Bulk *bulk, const Event *event)
{
    EACH (const Lane, lane, event->waitlist.lanes)
        if (lane->head_seq != lane->stored_head_seq && lane->head_seq != NONE)
            sql_add(bulk_next(bulk), "(?n,?n,?s,?n,?n)", event->id, lane->number,
                    lane->options->json, lane->quantity, lane->head_seq);
}

static void add_waiters(Bulk *bulk, const Event *event)
{
    EACH (const Lane, lane, event->waitlist.lanes)
        EACH (const Registration, waiter, lane->joined)
            if (waiter->state == STATE_WAITING && waiter->quantity == lane->quantity)
                sql_add(bulk_next(bulk), "(?n,?n,?n)", event->id, waiter->seq, lane->number);
}

static void add_new_codes(Bulk *bulk, const Event *event)
{
    EACH (const Code, code, event->pool.added)
        sql_add(bulk_next(bulk), "(?n,?n,?s,?s,?i,?n,?n)", event->id, code->ordinal, code->key,
                code->spelling, code->state, code->registration_seq, code->redeemed_ms);
}

static void add_changed_codes(Bulk *bulk, const Event *event)
{
    EACH (const Code, code, event->pool.changed)
        if (!code->is_new && code->changed)
            sql_add(bulk_next(bulk), "(?n,?n,'','',?i,?n,?n)", event->id, code->ordinal,
                    code->state, code->registration_seq, code->redeemed_ms);
}

static void add_restocks(Bulk *bulk, const Event *event)
{
    EACH (const Restock, restock, event->restocks)
        sql_add(bulk_next(bulk), "(?n,?n,?s,?n,?n)", event->id, restock->seq, restock->producer,
                restock->quantity, event->book->now_ms);
}

static void add_notices(Bulk *bulk, const Event *event)
{
    Book *book = event->book;
    EACH (const Notice, notice, event->notices) {
        buffer_clear(&book->scratch);
        render_notice(&book->scratch, notice, event->id, book->now_ms);
        sql_add(bulk_next(bulk), "(?s,?n,?n,?s)", event->queue, event->id, notice->number,
                buffer_text(&book->scratch));
    }
}

#define CODE_ROWS                                                                             \
    "INSERT INTO headcount_codes (event_id,ordinal,code_key,spelling,state,registration_seq," \
    "redeemed_ms) VALUES "

/* An upsert of a row that is known to exist is how one statement gives many rows different values.
 * Its blank columns are never written. */
static const struct {
    const char *head;
    const char *tail;
    void (*add_rows)(Bulk *bulk, const Event *event);
} WRITES[] = {
    {"INSERT INTO headcount_registrations (event_id,seq,name,created_ms,state,quantity,expires_ms,"
     "codes) VALUES ",
     SQL_UPSERT "state=VALUES(state),quantity=VALUES(quantity),expires_ms=VALUES(expires_ms),"
                "codes=VALUES(codes)",
     add_changed_registrations},
    {"INSERT INTO headcount_requests (event_id,id,fingerprint,refused,outcome,forget_ms) VALUES ",
     NULL, add_records},
    {"INSERT INTO headcount_options (event_id,name,capacity,confirmed,held) VALUES ",
     SQL_UPSERT "capacity=VALUES(capacity),confirmed=VALUES(confirmed),held=VALUES(held)",
     add_options},
    {"INSERT INTO headcount_timers (event_id,due_ms,first_seq,last_seq) VALUES ", NULL, add_timers},
    {"INSERT INTO headcount_lanes (event_id,lane,options,quantity,head_seq) VALUES ",
     SQL_UPSERT "head_seq=VALUES(head_seq)", add_lanes},
    {"INSERT INTO headcount_waiters (event_id,seq,lane) VALUES ", SQL_UPSERT "lane=VALUES(lane)",
     add_waiters},
    {CODE_ROWS, NULL, add_new_codes},
    {CODE_ROWS,
     SQL_UPSERT "state=VALUES(state),registration_seq=VALUES(registration_seq),"
                "redeemed_ms=VALUES(redeemed_ms)",
     add_changed_codes},
    {"INSERT INTO headcount_restocks (event_id,seq,producer,quantity,created_ms) VALUES ", NULL,
     add_restocks},
    {"INSERT INTO headcount_outbox (queue,event_id,number,notice) VALUES ", NULL, add_notices},
};

static void write_rows(Script *script, List events)
{
    for (size_t i = 0; i < COUNT_OF(WRITES); i++) {
        Bulk bulk = {script, WRITES[i].head, WRITES[i].tail};
        EACH (const Event, event, events)
            WRITES[i].add_rows(&bulk, event);
        bulk_end(&bulk);
    }
}

static void add_departed_waiters(Lookup *lookup, const Event *event)
{
    EACH (const Registration, r, event->changed_registrations)
        if (r->stored_state == STATE_WAITING && r->state != STATE_WAITING)
            buffer_add_number(lookup_next(lookup, event->id), r->seq);
}

static void add_emptied_lanes(Lookup *lookup, const Event *event)
{
    EACH (const Lane, lane, event->waitlist.lanes)
        if (lane->stored_head_seq != NONE && lane->head_seq == NONE)
            buffer_add_number(lookup_next(lookup, event->id), lane->number);
}

static void add_spent_timers(Lookup *lookup, const Event *event)
{
    EACH (const Timer, timer, event->expiry.timers)
        sql_add(lookup_next(lookup, event->id), "(?n,?n)", timer->due_ms, timer->first_seq);
}

/* By whole keys, since a range would also lock the row after it, which is another event's. */
static const struct {
    const char *head;
    const char *condition;
    void (*add_keys)(Lookup *lookup, const Event *event);
} DELETIONS[] = {
    {DELETE_FROM("headcount_waiters"), "event_id=?n AND seq", add_departed_waiters},
    {DELETE_FROM("headcount_lanes"), "event_id=?n AND lane", add_emptied_lanes},
    {DELETE_FROM("headcount_timers"), "event_id=?n AND (due_ms,first_seq)", add_spent_timers},
};

static void delete_rows(Script *script, List events)
{
    for (size_t i = 0; i < COUNT_OF(DELETIONS); i++) {
        Lookup lookup = {script, DELETIONS[i].head, DELETIONS[i].condition, ""};
        EACH (const Event, event, events)
            DELETIONS[i].add_keys(&lookup, event);
        lookup_end(&lookup);
    }
}

/* Clears up after registrations that were deleted or ended by hand. */
static void remove_strays(Script *script, const Event *event)
{
    if (event->recount.has_stray_waiters) {
        sql_add(&script->sql,
                "DELETE w FROM headcount_waiters w LEFT JOIN headcount_registrations r"
                " ON r.event_id=w.event_id AND r.seq=w.seq AND r.state='waiting'"
                " WHERE w.event_id=?n AND r.seq IS NULL",
                event->id);
        script_end_statement(script, NULL, NULL);
    }
    if (event->recount.has_stray_codes) {
        sql_add(&script->sql,
                "UPDATE headcount_codes c LEFT JOIN headcount_registrations r"
                " ON r.event_id=c.event_id AND r.seq=c.registration_seq AND r.state='confirmed'"
                " SET c.state='void'"
                " WHERE c.event_id=?n AND c.state IN ('issued','redeemed') AND r.seq IS NULL",
                event->id);
        script_end_statement(script, NULL, NULL);
    }
}

void save_changes(Script *script, Book *book)
{
    List changed = {0};
    EACH (Event, event, book->events)
        if (event_is_changed(event))
            list_append(&changed, &book->arena, event);
    if (!changed.count)
        return;
    EACH (Event, event, changed)
        update_alike_rows(script, event);
    write_new_registrations(script, &book->arena, changed);
    write_rows(script, changed);
    delete_rows(script, changed);
    EACH (const Event, event, changed)
        remove_strays(script, event);
    event_row_write_all(script, changed);
}
