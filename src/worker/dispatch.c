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

#define BATCHES_CHECKING_IDS 8
#define MOST_STRIKES 3
#define EAGER_SHARED_BATCHES 2
#define GATHER_MS 20
#define LOG_REFUSED_ROWS_EVERY_MS 60000

typedef struct {
    Transaction transaction;
    Dispatcher *dispatcher;
    BatchSelection selection;
    Span *replies; /* As JSON, by item. Set once it is committing. */
} RunningBatch;

void dispatch_expect_repeats(Dispatcher *dispatcher)
{
    dispatcher->batches_checking_ids = BATCHES_CHECKING_IDS;
}

static void give_back(WorkerContext *context, EventQueue *line, bool was_locked, bool parks)
{
    scheduler_note_lock(&context->scheduler, line, was_locked, uv_now(context->loop));
    if (was_locked && context_holds_lease(context))
        busy_after_try(context, line);
    scheduler_give_back(&context->scheduler, line, parks);
}

static void give_all_back(RunningBatch *running)
{
    EACH (EventQueue, line, running->selection.lines)
        give_back(running->dispatcher->context, line, false, false);
}

/* The disk takes about as long over the commit as this does. None is sent before that has ended. */
static void render_during_commit(Task *task)
{
    RunningBatch *running = (RunningBatch *)task;
    Batch *batch = &running->transaction.batch;
    Buffer *json = &running->dispatcher->context->json;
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
    WorkerContext *context = running->dispatcher->context;
    uint64_t now_ns = uv_hrtime();
    size_t count = 0;
    EACH (const BatchItem, item, running->transaction.batch.items) {
        if (!item->reply)
            continue;
        Job *job = running->selection.jobs.items[item_index];
        histogram_observe(&context->metrics.decision_seconds,
                          (double)(now_ns - job->claimed_ns) / 1e9);
        scheduler_remove(&context->scheduler, job);
        context_reply(context, job, item->reply->status, running->replies[item_index]);
        job_free(job);
        count++;
    }
    if (count)
        histogram_observe(&context->metrics.batch_requests, (double)count);
}

static void end_committed(RunningBatch *running)
{
    Dispatcher *dispatcher = running->dispatcher;
    WorkerContext *context = dispatcher->context;
    Batch *batch = &running->transaction.batch;
    if (batch->met_known_id)
        dispatch_expect_repeats(dispatcher);
    dispatcher->outages = 0;

    answer_decided(running);
    EACH (EventQueue, line, running->selection.lines) {
        EventOutcome outcome = batch_outcome(batch, line->name);
        bool was_locked = outcome.was_locked;
        context->metrics.retries[RETRY_LOCKED] += was_locked;
        context->has_new_notices |= outcome.has_notices;
        line->is_due = line->goes_alone = outcome.is_unfinished;
        line->has_repeat = false;
        line->lost_batches = 0;
        give_back(context, line, was_locked, was_locked);
    }
}

/* It is not known which event's lock it was. After a wait, the next try will tell, since it skips.
 * Otherwise the lock was on some other row or table, and only going alone can tell. */
static void end_locked(RunningBatch *running)
{
    EACH (EventQueue, line, running->selection.lines) {
        bool is_suspect = running->selection.waits ? line->locked_since_ms : true;
        line->goes_alone = !running->selection.waits;
        give_back(running->dispatcher->context, line, is_suspect, false);
    }
}

static void log_refused_row(Dispatcher *dispatcher, const Failure *failure)
{
    uint64_t now_ms = uv_now(dispatcher->context->loop);
    if (!dispatcher->refused_rows.subject ||
        now_ms - dispatcher->refused_rows_logged_ms > LOG_REFUSED_ROWS_EVERY_MS) {
        dispatcher->refused_rows = (Outage){.subject = "database refuses a row"};
        dispatcher->refused_rows_logged_ms = now_ms;
    }
    outage_report(&dispatcher->refused_rows, failure->problem.text);
}

static void end_refused_row(RunningBatch *running, const Failure *failure)
{
    WorkerContext *context = running->dispatcher->context;
    log_refused_row(running->dispatcher, failure);
    EACH (Job, job, running->selection.jobs)
        if (++job->strikes == MOST_STRIKES)
            context_turn_away(context, job, STATUS_ERROR,
                              "The database refuses this request. The daemon's log says why.");
    /* The fault may be in one event's expiries, which must not keep the others' from going on. */
    EACH (EventQueue, line, running->selection.lines)
        line->is_due = line->goes_alone = running->selection.lines.count > 1;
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
    WorkerContext *context = dispatcher->context;
    RetryCause cause = cause_of(&running->transaction, failure);
    context->metrics.retries[cause]++;
    if (cause == RETRY_REPEAT || cause == RETRY_OUTAGE)
        dispatch_expect_repeats(dispatcher);
    if (cause == RETRY_OUTAGE)
        dispatcher->paused_until_ms =
            uv_now(context->loop) + clock_backoff_ms(dispatcher->outages++);

    EACH (EventQueue, line, running->selection.lines) {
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
    WorkerContext *context = running->dispatcher->context;
    context->running_tasks--;
    running->dispatcher->waiting_batches -= running->selection.waits;
    running->dispatcher->shared_batches -= running->selection.is_shared;
    if (running->transaction.verdict == VERDICT_DEPOSED && context_holds_lease(context)) {
        log_warning("database: another daemon has taken over this queue");
        context->is_deposed = true;
    }

    if (!context_holds_lease(context))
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
    uint64_t since_ms = uv_now(dispatcher->context->loop) - dispatcher->last_shared_ms;
    bool gathers = dispatcher->shared_batches >= EAGER_SHARED_BATCHES && since_ms < GATHER_MS;
    return gathers ? GATHER_MS - since_ms : 0;
}

static bool start_batch(Dispatcher *dispatcher, bool waits)
{
    WorkerContext *context = dispatcher->context;
    RunningBatch *running = memory_zeroed(sizeof *running);
    Transaction *transaction = &running->transaction;
    Batch *batch = &transaction->batch;
    transaction_init(transaction, context->config->redis.prefix);
    running->dispatcher = dispatcher;
    running->selection = (BatchSelection){.arena = &batch->arena,
                                          .waits = waits,
                                          .spares_quiet = dispatch_gathering_ms(dispatcher) > 0};
    if (!scheduler_select(&context->scheduler, &running->selection)) {
        free_batch(running);
        return false;
    }

    /* So the batch's events and items are in the order of the selection's lines and jobs. */
    EACH (const EventQueue, line, running->selection.lines)
        batch_event(batch, line->name);
    EACH (const Job, job, running->selection.jobs)
        batch_add(batch, &job->parsed.request);
    batch->assumes_new_ids = !dispatcher->batches_checking_ids && !running->selection.has_repeat;
    dispatcher->batches_checking_ids -= dispatcher->batches_checking_ids > 0;
    dispatcher->waiting_batches += waits;
    dispatcher->shared_batches += running->selection.is_shared;
    if (running->selection.is_shared)
        dispatcher->last_shared_ms = uv_now(context->loop);

    transaction->locking = waits ? LOCK_OR_WAIT : LOCK_OR_SKIP;
    transaction->queue_id = context->queue_id;
    transaction->epoch = context->epoch;
    transaction->task.meanwhile = render_during_commit;
    transaction->task.done = on_done;
    context_run(context, &transaction->task);
    return true;
}

/* Skipping alone would starve a daemon whose rival takes the lock again as soon as it lets go. So a
 * parked line also queues for the lock, but never on more than a part of the pool. */
static bool may_wait(const Dispatcher *dispatcher)
{
    const WorkerContext *context = dispatcher->context;
    return context->scheduler.parked &&
           dispatcher->waiting_batches < (pool_open_count(context->pool) + 2) / 4;
}

void dispatch_step(Dispatcher *dispatcher)
{
    WorkerContext *context = dispatcher->context;
    uint64_t now_ms = uv_now(context->loop);
    busy_if_piling_up(context);
    if (now_ms < dispatcher->paused_until_ms ||
        queue_state(context->queue)->unacknowledged_bytes > WINDOW_BYTES)
        return;
    scheduler_unpark(&context->scheduler, now_ms);
    while (may_wait(dispatcher) && pool_idle_count(context->pool))
        start_batch(dispatcher, true);
    while (context->scheduler.ready && pool_idle_count(context->pool))
        if (!start_batch(dispatcher, false))
            break;
}
