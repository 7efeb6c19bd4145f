#include "store/proof.h"

#include "rules/ids.h"
#include "store/sql/text.h"

#define SAME_NAME " ON q.event_id=r.event_id AND q.id=r.name"

static void on_clash(void *context, char **row)
{
    (void)row;
    ((Batch *)context)->assumed_wrongly = true;
}

static void join_new_registrations(Statements *statements, const Event *event)
{
    sql_add(&statements->sql,
            "SELECT 1 FROM headcount_registrations r FORCE INDEX(PRIMARY)"
            " STRAIGHT_JOIN headcount_requests q FORCE INDEX(PRIMARY)" SAME_NAME
            " WHERE r.event_id=?n AND r.seq BETWEEN ?n AND ?n LIMIT 1",
            event->id, event->stored_counts.last_seq + 1, event->counts.last_seq);
    statements_end(statements, on_clash, event->batch);
}

static void join_new_records(Statements *statements, const Event *event)
{
    sql_add(&statements->sql,
            "SELECT 1 FROM headcount_requests q FORCE INDEX(by_age)"
            " STRAIGHT_JOIN headcount_registrations r FORCE INDEX(by_name)" SAME_NAME
            " WHERE q.forget_ms=?n AND q.event_id=?n LIMIT 1",
            ids_forget_ms(event->batch), event->id);
    statements_end(statements, on_clash, event->batch);
}

void proof_add_joins(Statements *statements, Batch *batch)
{
    EACH (const Event, event, batch->events) {
        if (event->wants.registrations_proved)
            join_new_registrations(statements, event);
        if (event->wants.records_proved)
            join_new_records(statements, event);
    }
}
