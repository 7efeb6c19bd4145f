/* How a batch can end, and what becomes of its jobs:
 *
 *   committed        those that were decided are answered; the rest are next again
 *   locked           the line is parked; it tries again soon, or waits on a spare connection
 *   conflict         at once again
 *   a known id       at once again, looking every id up
 *   refused row      again one at a time, and the one that keeps failing is answered `error`
 *   server trouble   again after a pause; if the commit did happen, they are now replays
 *   the term ended   nothing: the worker forgets them, and they are claimed again */
#include "worker/dispatch.h"

#include <stdlib.h>

#include "base/log.h"
#include "protocol/render.h"
#include "store/transaction.h"
#include "worker/busy.h"

#define CAREFUL_BATCHES 8
#define MOST_STRIKES 3
#define EAGER_SHARED_BATCHES 2
#define GATHER_MS 20
#define LOG_REFUSED_ROWS_EVERY_MS 60000

typedef struct {
    Transaction transaction;
    Dispatcher *dispatcher;
    Pick pick;
    Span *replies; /* As JSON, by item. Set once it is committing. */
} RunningBatch;

void dispatch_expect_repeats(Dispatcher *dispatcher)
{
    dispatcher->careful_batches = CAREFUL_BATCHES;
}

static void give_back(Shop *shop, Line *line, bool was_locked, bool parks)
{
    lines_note_lock(&shop->lines, line, was_locked, uv_now(shop->loop));
    if (was_locked && shop_is_in_term(shop))
        busy_after_try(shop, line);
    lines_give_back(&shop->lines, line, parks);
}

static void give_all_back(RunningBatch *running)
{
    EACH (Line, line, running->pick.lines)
        give_back(running->dispatcher->shop, line, false, false);
}

/* The disk takes about as long over the commit as this does. None is sent before that has ended. */
static void render_during_commit(Task *task)
{
    RunningBatch *running = (RunningBatch *)task;
    Batch *batch = &running->transaction.batch;
    Buffer *json = &running->dispatcher->shop->json;
    if (!transaction_is_committing(&running->transaction))
        return;
    running->replies = ARENA_ARRAY(&batch->arena, Span, batch->items.count);
    EACH (const BatchItem, item, batch->items) {
        if (!item->reply)
            continue;
        buffer_clear(json);
        render_reply(json, item->request->id, item->reply);
        running->replies[item_index] =
            (Span){arena_copy(&batch->arena, json->bytes, json->length), json->length};
    }
}

static void answer_decided(RunningBatch *running)
{
    Shop *shop = running->dispatcher->shop;
    uint64_t now_ns = uv_hrtime();
    size_t count = 0;
    EACH (const BatchItem, item, running->transaction.batch.items) {
        if (!item->reply)
            continue;
        Job *job = running->pick.jobs.items[item_index];
        histogram_observe(&shop->metrics.decision_seconds,
                          (double)(now_ns - job->claimed_ns) / 1e9);
        lines_remove(&shop->lines, job);
        shop_reply(shop, job, item->reply->status, running->replies[item_index]);
        job_free(job);
        count++;
    }
    if (count)
        histogram_observe(&shop->metrics.batch_requests, (double)count);
}

static void end_committed(RunningBatch *running)
{
    Dispatcher *dispatcher = running->dispatcher;
    Shop *shop = dispatcher->shop;
    Batch *batch = &running->transaction.batch;
    if (batch->met_known_id)
        dispatch_expect_repeats(dispatcher);
    dispatcher->outages = 0;

    answer_decided(running);
    EACH (Line, line, running->pick.lines) {
        EventOutcome outcome = batch_outcome(batch, line->name);
        bool was_locked = outcome.was_locked;
        shop->metrics.retries[RETRY_LOCKED] += was_locked;
        shop->has_new_notices |= outcome.has_notices;
        line->is_due = line->goes_alone = outcome.is_unfinished;
        line->has_repeat = false;
        line->lost_batches = 0;
        give_back(shop, line, was_locked, was_locked);
    }
}

/* It is not known which event's lock it was. After a wait, the next try will tell, since it skips.
 * Otherwise the lock was on some other row or table, and only going alone can tell. */
static void end_locked(RunningBatch *running)
{
    EACH (Line, line, running->pick.lines) {
        bool is_suspect = running->pick.waits ? line->locked_since_ms : true;
        line->goes_alone = !running->pick.waits;
        give_back(running->dispatcher->shop, line, is_suspect, false);
    }
}

static void log_refused_row(Dispatcher *dispatcher, const Failure *failure)
{
    uint64_t now_ms = uv_now(dispatcher->shop->loop);
    if (!dispatcher->refused_rows.subject ||
        now_ms - dispatcher->refused_rows_logged_ms > LOG_REFUSED_ROWS_EVERY_MS) {
        dispatcher->refused_rows = (Outage){.subject = "database refuses a row"};
        dispatcher->refused_rows_logged_ms = now_ms;
    }
    outage_report(&dispatcher->refused_rows, failure->problem.text);
}

static void end_refused_row(RunningBatch *running, const Failure *failure)
{
    Shop *shop = running->dispatcher->shop;
    log_refused_row(running->dispatcher, failure);
    EACH (Job, job, running->pick.jobs)
        if (++job->strikes == MOST_STRIKES)
            shop_turn_away(shop, job, STATUS_ERROR,
                           "The database refuses this request. The daemon's log says why.");
    /* The fault may be in one event's expiries, which must not keep the others' from going on. */
    EACH (Line, line, running->pick.lines)
        line->is_due = line->goes_alone = running->pick.lines.count > 1;
    give_all_back(running);
}

static RetryCause cause_of(const Transaction *transaction, const Failure *failure)
{
    if (!failure)
        return RETRY_REPEAT;
    switch (failure->kind) {
    case FAILURE_LOCKED:
        return RETRY_LOCKED;
    case FAILURE_CONFLICT:
        return RETRY_CONFLICT;
    case FAILURE_DUPLICATE:
        if (transaction->is_creating_events)
            return RETRY_CONFLICT;
        return transaction->batch.assumes_new_ids ? RETRY_REPEAT : RETRY_DATA;
    case FAILURE_DATA:
        return RETRY_DATA;
    default:
        return RETRY_OUTAGE;
    }
}

static void end_failed(RunningBatch *running, const Failure *failure)
{
    Dispatcher *dispatcher = running->dispatcher;
    Shop *shop = dispatcher->shop;
    RetryCause cause = cause_of(&running->transaction, failure);
    shop->metrics.retries[cause]++;
    if (cause == RETRY_REPEAT || cause == RETRY_OUTAGE)
        dispatch_expect_repeats(dispatcher);
    if (cause == RETRY_OUTAGE)
        dispatcher->paused_until_ms = uv_now(shop->loop) + clock_backoff_ms(dispatcher->outages++);

    EACH (Line, line, running->pick.lines) {
        line->has_repeat |= cause == RETRY_REPEAT;
        line->lost_batches += cause == RETRY_OUTAGE;
    }

    if (cause == RETRY_LOCKED)
        end_locked(running);
    else if (cause == RETRY_DATA)
        end_refused_row(running, failure);
    else
        give_all_back(running);
}

static void free_batch(RunningBatch *running)
{
    transaction_free(&running->transaction);
    free(running);
}

static void on_done(Task *task, const Failure *failure)
{
    RunningBatch *running = (RunningBatch *)task;
    Shop *shop = running->dispatcher->shop;
    shop->running_tasks--;
    running->dispatcher->waiting_batches -= running->pick.waits;
    running->dispatcher->shared_batches -= running->pick.is_shared;
    if (running->transaction.verdict == VERDICT_DEPOSED && shop_is_in_term(shop)) {
        log_warning("database: another daemon has taken over this queue");
        shop->is_deposed = true;
    }

    if (!shop_is_in_term(shop))
        give_all_back(running);
    else if (failure || running->transaction.verdict != VERDICT_COMMITTED)
        end_failed(running, failure);
    else
        end_committed(running);
    free_batch(running);
}

/* Quiet events cost least in few, large transactions. So while some of theirs are open, the rest
 * gather for a moment; but no longer, since those may be slow. */
uint64_t dispatch_gathering_ms(const Dispatcher *dispatcher)
{
    uint64_t since_ms = uv_now(dispatcher->shop->loop) - dispatcher->last_shared_ms;
    bool gathers = dispatcher->shared_batches >= EAGER_SHARED_BATCHES && since_ms < GATHER_MS;
    return gathers ? GATHER_MS - since_ms : 0;
}

static bool start_batch(Dispatcher *dispatcher, bool waits)
{
    Shop *shop = dispatcher->shop;
    RunningBatch *running = memory_zeroed(sizeof *running);
    Transaction *transaction = &running->transaction;
    Batch *batch = &transaction->batch;
    transaction_init(transaction, shop->config->redis.prefix);
    running->dispatcher = dispatcher;
    running->pick = (Pick){.arena = &batch->arena,
                           .waits = waits,
                           .spares_quiet = dispatch_gathering_ms(dispatcher) > 0};
    if (!lines_pick(&shop->lines, &running->pick)) {
        free_batch(running);
        return false;
    }

    /* So the batch's events and items are in the order of the pick's lines and jobs. */
    EACH (const Line, line, running->pick.lines)
        batch_event(batch, line->name);
    EACH (const Job, job, running->pick.jobs)
        batch_add(batch, &job->parsed.request);
    batch->assumes_new_ids = !dispatcher->careful_batches && !running->pick.has_repeat;
    dispatcher->careful_batches -= dispatcher->careful_batches > 0;
    dispatcher->waiting_batches += waits;
    dispatcher->shared_batches += running->pick.is_shared;
    if (running->pick.is_shared)
        dispatcher->last_shared_ms = uv_now(shop->loop);

    transaction->locking = waits ? LOCK_OR_WAIT : LOCK_OR_SKIP;
    transaction->queue_id = shop->queue_id;
    transaction->epoch = shop->epoch;
    transaction->task.meanwhile = render_during_commit;
    transaction->task.done = on_done;
    shop_run(shop, &transaction->task);
    return true;
}

/* Skipping alone would starve a daemon whose rival takes the lock again as soon as it lets go. So a
 * parked line also queues for the lock, but never on more than a part of the pool. */
static bool may_wait(const Dispatcher *dispatcher)
{
    const Shop *shop = dispatcher->shop;
    return shop->lines.parked &&
           dispatcher->waiting_batches < (database_open_count(shop->database) + 2) / 4;
}

void dispatch_step(Dispatcher *dispatcher)
{
    Shop *shop = dispatcher->shop;
    uint64_t now_ms = uv_now(shop->loop);
    busy_if_piling_up(shop);
    if (now_ms < dispatcher->paused_until_ms ||
        queue_state(shop->queue)->unacknowledged_bytes > WINDOW_BYTES)
        return;
    lines_unpark(&shop->lines, now_ms);
    while (may_wait(dispatcher) && database_idle_count(shop->database))
        start_batch(dispatcher, true);
    while (shop->lines.ready && database_idle_count(shop->database))
        if (!start_batch(dispatcher, false))
            break;
}
