#include "store/save.h"

#include "store/event_row.h"
#include "store/sql/bulk.h"
#include "store/sql/lookup.h"
#include "store/sql/text.h"
#include "store/update.h"
#include "store/write.h"

#define DELETE_FROM(table) "DELETE t FROM " table " t FORCE INDEX(PRIMARY) WHERE "

static void on_new_event_row(void *context, char **row)
{
    Event *event = map_get(&((Batch *)context)->events_by_name, row[0]);
    event->id = sql_number(row[1]);
}

static void add_new_names(Bulk bulk, const Batch *batch)
{
    EACH (const Event, event, batch->events)
        if (event->is_new)
            sql_add(bulk_next(&bulk), "(?s)", event->name);
    bulk_end(&bulk);
}

void save_new_events(Statements *statements, Batch *batch)
{
    add_new_names((Bulk){statements, "INSERT INTO headcount_events (name) VALUES "}, batch);
    add_new_names(
        (Bulk){statements,
               "SELECT name,id FROM headcount_events FORCE INDEX(PRIMARY) WHERE name IN (", ")",
               on_new_event_row, batch},
        batch);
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

static void delete_rows(Statements *statements, List events)
{
    for (size_t i = 0; i < COUNT_OF(DELETIONS); i++) {
        Lookup lookup = {statements, DELETIONS[i].head, DELETIONS[i].condition, ""};
        EACH (const Event, event, events)
            DELETIONS[i].add_keys(&lookup, event);
        lookup_end(&lookup);
    }
}

/* Clears up after registrations that were deleted or ended by hand. */
static void remove_strays(Statements *statements, const Event *event)
{
    if (event->recount.has_stray_waiters) {
        sql_add(&statements->sql,
                "DELETE w FROM headcount_waiters w LEFT JOIN headcount_registrations r"
                " ON r.event_id=w.event_id AND r.seq=w.seq AND r.state='waiting'"
                " WHERE w.event_id=?n AND r.seq IS NULL",
                event->id);
        statements_end(statements, NULL, NULL);
    }
    if (event->recount.has_stray_codes) {
        sql_add(&statements->sql,
                "UPDATE headcount_codes c LEFT JOIN headcount_registrations r"
                " ON r.event_id=c.event_id AND r.seq=c.registration_seq AND r.state='confirmed'"
                " SET c.state='void'"
                " WHERE c.event_id=?n AND c.state IN ('issued','redeemed') AND r.seq IS NULL",
                event->id);
        statements_end(statements, NULL, NULL);
    }
}

void save_changes(Statements *statements, Batch *batch)
{
    List changed = {0};
    EACH (Event, event, batch->events)
        if (event_is_changed(event))
            list_append(&changed, &batch->arena, event);
    if (!changed.count)
        return;
    EACH (Event, event, changed)
        update_alike_rows(statements, event);
    write_rows(statements, &batch->arena, changed);
    delete_rows(statements, changed);
    EACH (const Event, event, changed)
        remove_strays(statements, event);
    event_row_write_all(statements, &batch->arena, changed);
}
