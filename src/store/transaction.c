/* Each step adds the statements of one round trip, and names the step after it. A step that adds
 * nothing costs no round trip, so a plain batch takes three: lock, write, commit.
 *
 * Three things here are not as free as they look. The clock is read in a statement after the lock,
 * because a statement's time is that of its start. The rows are read later still, under READ
 * COMMITTED, so they include all that the lock's last holder wrote. And COMMIT travels alone,
 * because a server runs the rest of a packet even after its client has given up. */
#include "store/transaction.h"

#include "store/event_row.h"
#include "store/load.h"
#include "store/proof.h"
#include "store/save.h"
#include "store/sql.h"

static void roll_back(Transaction *transaction, Script *script, Verdict verdict)
{
    transaction->verdict = verdict;
    transaction->step = NULL;
    script_add(script, "ROLLBACK");
}

static void commit(Transaction *transaction, Script *script)
{
    transaction->step = NULL;
    script_add(script, "COMMIT");
}

/* The book's last wants are the proof that the ids it assumed new were. They go with the
 * writes, and are judged before the commit. */
static void write_changes(Transaction *transaction, Script *script)
{
    transaction->is_creating_events = false;
    load_wants(script, &transaction->book);
    save_changes(script, &transaction->book);
    proof_add_joins(script, &transaction->book);
    transaction->step = commit;
}

static void create_events(Transaction *transaction, Script *script)
{
    transaction->is_creating_events = true;
    save_new_events(script, &transaction->book);
    transaction->step = write_changes;
}

static void decide_or_load(Transaction *transaction, Script *script)
{
    if (!book_advance(&transaction->book))
        load_wants(script, &transaction->book);
    else
        transaction->step = transaction->locking == LOCK_NOTHING ? commit : create_events;
}

static void on_skipped_row(void *context, char **row)
{
    Event *event = map_get(&((Book *)context)->events_by_name, row[0]);
    event->presence = EVENT_LOCKED;
}

/* SKIP LOCKED makes a locked row look absent. A plain read tells them apart. */
static void find_skipped(Transaction *transaction, Script *script)
{
    Book *book = &transaction->book;
    Bulk bulk = {script, "SELECT name FROM headcount_events FORCE INDEX(PRIMARY) WHERE name IN (",
                 ")", on_skipped_row, book};
    EACH (const Event, event, book->events)
        if (event->presence == EVENT_ABSENT && transaction->locking == LOCK_OR_SKIP)
            sql_add_text(bulk_next(&bulk), event->name);
    bulk_end(&bulk);
    transaction->step = decide_or_load;
}

static void on_event_row(void *context, char **row)
{
    event_row_read(context, row);
}

static void on_clock_row(void *context, char **row)
{
    Transaction *transaction = context;
    transaction->book.now_ms = sql_number(row[0]);
    if (transaction->queue_id && sql_number(row[1]) != transaction->epoch)
        transaction->verdict = VERDICT_DEPOSED;
}

/* One statement, so that the locks are taken in the order of the primary key. */
static void lock_events(Transaction *transaction, Script *script)
{
    static const char *const ENDINGS[] = {
        [LOCK_OR_SKIP] = ") FOR UPDATE SKIP LOCKED",
        [LOCK_OR_WAIT] = ") ORDER BY name FOR UPDATE",
        [LOCK_NOTHING] = ")",
    };
    Buffer *sql = &script->sql;
    if (transaction->locking == LOCK_NOTHING)
        script_add(script, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    script_add(script, "BEGIN");

    buffer_add(sql, "SELECT ");
    event_row_add_columns(sql);
    buffer_add(sql, " FROM headcount_events FORCE INDEX(PRIMARY) WHERE name IN (");
    EACH (const Event, event, transaction->book.events)
        sql_add(sql, event_index ? ",?s" : "?s", event->name);
    buffer_add(sql, ENDINGS[transaction->locking]);
    script_end_statement(script, on_event_row, &transaction->book);

    sql_add(sql, "SELECT " SQL_NOW_MS ",(SELECT epoch FROM headcount_queues WHERE id=?s)",
            transaction->queue_id);
    script_end_statement(script, on_clock_row, transaction);
    transaction->step = find_skipped;
}

static void next_script(Task *task, Script *script)
{
    Transaction *transaction = (Transaction *)task;
    while (transaction->step && !script->count) {
        if (transaction->verdict == VERDICT_DEPOSED)
            roll_back(transaction, script, VERDICT_DEPOSED);
        else if (transaction->book.assumed_wrongly)
            roll_back(transaction, script, VERDICT_ASSUMED_WRONGLY);
        else
            transaction->step(transaction, script);
    }
}

void transaction_init(Transaction *transaction, const char *prefix)
{
    *transaction = (Transaction){.task.next = next_script, .step = lock_events};
    book_init(&transaction->book, prefix);
}

bool transaction_is_committing(const Transaction *transaction)
{
    return !transaction->step && transaction->verdict == VERDICT_COMMITTED;
}

void transaction_free(Transaction *transaction)
{
    book_free(&transaction->book);
}
