/* Each step adds the statements of one round trip, and names the step after it. A step that adds
 * nothing costs no round trip, so a small, plain batch takes three: lock, write, commit.
 *
 * Three things here are not as free as they look. The clock is read in a statement after the lock,
 * because a statement's time is that of its start. The rows are read later still, under READ
 * COMMITTED, so they include all that the lock's last holder wrote. And COMMIT travels alone,
 * because a server runs the rest of a packet even after its client has given up. */
#include "store/transaction.h"

#include <sys/random.h>

#include "store/load.h"
#include "store/rows.h"
#include "store/sql/bulk.h"
#include "store/sql/text.h"
#include "store/tables/tables.h"
#include "store/write.h"

static void roll_back(Transaction *transaction, Statements *statements, Verdict verdict)
{
    transaction->verdict = verdict;
    transaction->step = NULL;
    statements_add(statements, "ROLLBACK");
}

static void commit(Transaction *transaction, Statements *statements)
{
    transaction->step = NULL;
    statements_add(statements, "COMMIT");
}

/* The batch assumed that some ids were new, and its last needs check that. They are sent with the
 * writes, and judged before the commit. */
static void write_changes(Transaction *transaction, Statements *statements)
{
    Context *context = &transaction->batch.context;
    transaction->is_creating_events = false;
    load_needs(statements, context, 0, FIRST_NEED_AFTER_WRITES);
    write_rows(statements, context);
    if (transaction->writes_feed)
        write_feed(statements, context);
    load_needs(statements, context, FIRST_NEED_AFTER_WRITES, NEED_KIND_COUNT);
    transaction->step = commit;
}

static void create_events(Transaction *transaction, Statements *statements)
{
    transaction->is_creating_events = true;
    write_new_events(statements, &transaction->batch);
    transaction->step = write_changes;
}

static void decide_or_load(Transaction *transaction, Statements *statements)
{
    if (batch_advance(&transaction->batch) == NEEDS_ROWS)
        load_needs(statements, &transaction->batch.context, 0, NEED_KIND_COUNT);
    else
        transaction->step = transaction->locking == LOCK_NOTHING ? commit : create_events;
}

static void on_skipped_row(void *context, char **row)
{
    Event *event = map_get(&((Batch *)context)->events_by_name, row[0]);
    event->presence = EVENT_LOCKED;
}

/* SKIP LOCKED makes a locked row look absent. A plain read tells them apart. */
static void find_skipped(Transaction *transaction, Statements *statements)
{
    Batch *batch = &transaction->batch;
    Bulk bulk = {statements,
                 "SELECT name FROM headcount_events FORCE INDEX(PRIMARY) WHERE name IN (", ")",
                 on_skipped_row, batch};
    EACH (const Event, event, batch->events)
        if (event->presence == EVENT_ABSENT && transaction->locking == LOCK_OR_SKIP)
            sql_add_text(bulk_next(&bulk), event->row.name);
    bulk_end(&bulk);
    transaction->step = decide_or_load;
}

static void on_event_row(void *context, char **values)
{
    Batch *batch = context;
    const Shape *shape = table_of(TABLE_EVENTS)->shape;
    Event *event = map_get(&batch->events_by_name, values[1]);
    EventRow row = {.name = event->row.name, .queue = batch->context.queue};
    for (size_t i = 0; i < shape->count; i++)
        row_read_value(&row, &shape->columns[i], values[1 + i], &batch->context.arena);
    event_load(event, sql_number(values[0]), &row);
}

static void on_clock_row(void *context, char **row)
{
    Transaction *transaction = context;
    transaction->batch.context.now_ms = sql_number(row[0]);
    if (transaction->queue_id && sql_number(row[1]) != transaction->epoch)
        transaction->verdict = VERDICT_DEPOSED;
}

/* One statement, so that the locks are taken in the order of the primary key. */
static void lock_events(Transaction *transaction, Statements *statements)
{
    static const char *const ENDINGS[] = {
        [LOCK_OR_SKIP] = ") FOR UPDATE SKIP LOCKED",
        [LOCK_OR_WAIT] = ") ORDER BY name FOR UPDATE",
        [LOCK_NOTHING] = ")",
    };
    Buffer *sql = &statements->sql;
    if (transaction->locking == LOCK_NOTHING)
        statements_add(statements, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    statements_add(statements, "BEGIN");

    const Shape *shape = table_of(TABLE_EVENTS)->shape;
    buffer_add(sql, "SELECT id");
    for (size_t i = 0; i < shape->count; i++)
        column_add_selected(sql, &shape->columns[i]);
    buffer_add(sql, " FROM headcount_events t FORCE INDEX(PRIMARY) WHERE name IN (");
    EACH (const Event, event, transaction->batch.events)
        sql_add(sql, event_index ? ",?s" : "?s", event->row.name);
    buffer_add(sql, ENDINGS[transaction->locking]);
    statements_end(statements, on_event_row, &transaction->batch);

    sql_add(sql, "SELECT " SQL_NOW_MS ",(SELECT epoch FROM headcount_queue_epochs WHERE id=?s)",
            transaction->queue_id);
    statements_end(statements, on_clock_row, transaction);
    transaction->step = find_skipped;
}

static void next_statements(Task *task, Statements *statements)
{
    Transaction *transaction = (Transaction *)task;
    while (transaction->step && !statements->count) {
        if (transaction->verdict == VERDICT_DEPOSED)
            roll_back(transaction, statements, VERDICT_DEPOSED);
        else if (transaction->batch.context.assumed_wrongly)
            roll_back(transaction, statements, VERDICT_ASSUMED_WRONGLY);
        else
            transaction->step(transaction, statements);
    }
}

void transaction_init(Transaction *transaction, const char *prefix)
{
    *transaction = (Transaction){.task.next = next_statements, .step = lock_events};
    batch_init(&transaction->batch, prefix);
    Context *context = &transaction->batch.context;
    REQUIRE(getentropy(context->entropy, sizeof context->entropy) == 0);
}

bool transaction_is_committing(const Transaction *transaction)
{
    return !transaction->step && transaction->verdict == VERDICT_COMMITTED;
}

void transaction_free(Transaction *transaction)
{
    batch_free(&transaction->batch);
}
