/* Each step adds the statements of one round trip, and names the step after it. A step that adds
 * nothing costs no round trip, so a small, plain batch takes three: lock, write, commit.
 *
 * Three things here are not as free as they look. The clock is read in a statement after the lock,
 * because a statement's time is that of its start. The rows are read later still, under READ
 * COMMITTED, so they include all that the lock's last holder wrote. And COMMIT travels alone,
 * because a server runs the rest of a packet even after its client has given up.
 *
 * One that follows another starts with no lock. It loads and writes what it may early, waits for
 * the other's commit, locks its events and checks them, and then goes on as any other does. */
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

/* The batch's last needs check that the ids which it took for new really are. They are sent with
 * the writes, and judged before the commit. */
static void write_and_check_ids(Transaction *transaction, Statements *statements, uint64_t tables)
{
    Context *context = &transaction->batch.context;
    load_needs(statements, context);
    write_rows(statements, context, tables);
    transaction->written_tables = tables;
}

/* A replay may be the first to tell of a commit whose answer was lost, and which no mark has. */
static bool needs_bookmark(const Batch *batch)
{
    EACH (const BatchItem, item, batch->items)
        if (item->reply && item->reply->replayed)
            return true;
    return batch->context.writes.count;
}

static void write_changes(Transaction *transaction, Statements *statements)
{
    Context *context = &transaction->batch.context;
    transaction->is_creating_events = false;
    if (transaction->written_tables)
        write_rows(statements, context, ~transaction->written_tables);
    else
        write_and_check_ids(transaction, statements, ALL_TABLES);
    if (transaction->writes_feed)
        write_feed(statements, context);
    transaction->wrote_bookmark = transaction->queue_id && needs_bookmark(&transaction->batch);
    if (transaction->wrote_bookmark)
        mark_add_bookmark(statements, transaction->queue_id, transaction->mark->epoch,
                          transaction->bookmark);
    transaction->step = commit;
}

static void create_events(Transaction *transaction, Statements *statements)
{
    transaction->is_creating_events = true;
    write_new_events(statements, &transaction->batch);
    transaction->step = write_changes;
}

static void read_clock_and_mark(Transaction *transaction, Statements *statements)
{
    const Mark *mark = transaction->queue_id ? transaction->mark : &(Mark){0};
    mark_check_add(&transaction->check, statements, transaction->queue_id, mark);
    transaction->awaits_check = true;
}

/* A follower reads the clock twice, and keeps the time by which it began to decide. */
static void judge_check(Transaction *transaction)
{
    Context *context = &transaction->batch.context;
    transaction->awaits_check = false;
    if (!context->now_ms)
        context->now_ms = transaction->check.now_ms;
    if (transaction->queue_id && mark_check_standing(&transaction->check) != STANDING_CURRENT)
        transaction->verdict = VERDICT_SHUT_OUT;
}

/* Ends a SELECT of the events that the batch has loaded, or of those that it has not. */
static void pick_events(const Batch *batch, Buffer *sql, bool are_loaded, const char *ending)
{
    const char *joint = " FROM headcount_events t FORCE INDEX(PRIMARY) WHERE name IN (?s";
    EACH (const Event, event, batch->events) {
        if ((event->id != 0) == are_loaded) {
            sql_add(sql, joint, event->row.name);
            joint = ",?s";
        }
    }
    buffer_add(sql, ending);
}

static uint32_t count_loaded_events(const Batch *batch)
{
    uint32_t count = 0;
    EACH (const Event, event, batch->events)
        count += event->id != 0;
    return count;
}

static void judge_versions(Transaction *transaction, Statements *statements)
{
    if (transaction->current_events != count_loaded_events(&transaction->batch)) {
        roll_back(transaction, statements, VERDICT_DISCARDED);
        return;
    }
    transaction->is_early = false;
    transaction->step = transaction->step_when_locked;
}

static void on_version_row(void *context, char **row)
{
    Transaction *transaction = context;
    const Event *event = map_get(&transaction->batch.events_by_name, row[0]);
    transaction->current_events +=
        overlap_is_current(event, sql_number(row[1]), sql_number(row[2]));
}

/* An event that it took for absent has been made meanwhile. */
static void on_created_row(void *context, char **row)
{
    (void)row;
    ((Transaction *)context)->verdict = VERDICT_DISCARDED;
}

/* It never waits for a lock, because whoever has that may be waiting for its early rows. */
static void lock_in_turn(Transaction *transaction, Statements *statements)
{
    transaction->task.is_paused = transaction->batch.earlier != NULL;
    if (transaction->task.is_paused)
        return;
    uint32_t loaded_count = count_loaded_events(&transaction->batch);
    if (loaded_count) {
        buffer_add(&statements->sql, "SELECT name,id,version");
        pick_events(&transaction->batch, &statements->sql, true, ") FOR UPDATE SKIP LOCKED");
        statements_end(statements, on_version_row, transaction);
    }
    if (loaded_count < transaction->batch.events.count) {
        buffer_add(&statements->sql, "SELECT 1");
        pick_events(&transaction->batch, &statements->sql, false, ")");
        statements_end(statements, on_created_row, transaction);
    }
    read_clock_and_mark(transaction, statements);
    transaction->step = judge_versions;
}

static void lock_before(Transaction *transaction, TransactionStep *step)
{
    transaction->step = lock_in_turn;
    transaction->step_when_locked = step;
}

static void write_early(Transaction *transaction, Statements *statements)
{
    uint64_t tables = 0;
    for (TableId table = 0; table < TABLE_COUNT; table++)
        tables |= (uint64_t)overlap_is_early_table(table) << table;
    if (overlap_may_write(&transaction->batch))
        write_and_check_ids(transaction, statements, tables);
    lock_before(transaction, create_events);
}

static TransactionStep decide_batch;

static void load(Transaction *transaction, Statements *statements)
{
    if (transaction->is_early && !overlap_may_load(&transaction->batch)) {
        lock_before(transaction, load);
        return;
    }
    load_needs(statements, &transaction->batch.context);
    transaction->step = decide_batch;
}

static void decide_batch(Transaction *transaction, Statements *statements)
{
    Batch *batch = &transaction->batch;
    transaction->damaged = batch->only_recounts ? NULL : needs_find_damaged(&batch->context);
    if (transaction->damaged)
        roll_back(transaction, statements, VERDICT_DAMAGED);
    else if (batch_advance(batch) == NEEDS_ROWS)
        transaction->step = load;
    else if (transaction->locking == LOCK_NOTHING)
        transaction->step = commit;
    else
        transaction->step = transaction->is_early ? write_early : create_events;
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
    transaction->step = decide_batch;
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

static void read_events(Transaction *transaction, Statements *statements, const char *ending)
{
    const Shape *shape = table_of(TABLE_EVENTS)->shape;
    buffer_add(&statements->sql, "SELECT id");
    for (size_t i = 0; i < shape->count; i++)
        column_add_selected(&statements->sql, &shape->columns[i]);
    pick_events(&transaction->batch, &statements->sql, false, ending);
    statements_end(statements, on_event_row, &transaction->batch);
}

static void begin_early(Transaction *transaction, Statements *statements)
{
    statements_add(statements, "BEGIN");
    if (count_loaded_events(&transaction->batch) < transaction->batch.events.count)
        read_events(transaction, statements, ")");
    read_clock_and_mark(transaction, statements);
    transaction->step = decide_batch;
}

/* One statement, so that the locks are taken in the order of the primary key. */
static void lock_events(Transaction *transaction, Statements *statements)
{
    static const char *const ENDINGS[] = {
        [LOCK_OR_SKIP] = ") FOR UPDATE SKIP LOCKED",
        [LOCK_OR_WAIT] = ") ORDER BY name FOR UPDATE",
        [LOCK_NOTHING] = ")",
    };
    if (transaction->locking == LOCK_NOTHING)
        statements_add(statements, "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ");
    statements_add(statements, "BEGIN");
    if (transaction->batch.events.count)
        read_events(transaction, statements, ENDINGS[transaction->locking]);
    read_clock_and_mark(transaction, statements);
    transaction->step = find_skipped;
}

static void next_statements(Task *task, Statements *statements)
{
    Transaction *transaction = (Transaction *)task;
    if (transaction->awaits_check)
        judge_check(transaction);
    while (transaction->step && !statements->count && !task->is_paused) {
        if (transaction->verdict != VERDICT_COMMITTED)
            roll_back(transaction, statements, transaction->verdict);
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

void transaction_follow(Transaction *transaction, const Transaction *earlier)
{
    overlap_follow(&transaction->batch, &earlier->batch);
    transaction->is_early = true;
    transaction->step = begin_early;
}

void transaction_stop_following(Transaction *transaction, bool earlier_has_committed)
{
    transaction->batch.earlier = NULL;
    if (!earlier_has_committed && transaction->verdict == VERDICT_COMMITTED)
        transaction->verdict = VERDICT_DISCARDED;
}

bool transaction_is_committing(const Transaction *transaction)
{
    return !transaction->step && transaction->verdict == VERDICT_COMMITTED;
}

void transaction_free(Transaction *transaction)
{
    batch_free(&transaction->batch);
}
