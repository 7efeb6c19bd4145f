/* How a batch can end, and what becomes of its jobs:
 *
 *   committed        those that were decided are answered; the rest are next again
 *   locked           the queue is parked; it tries again soon, or waits on a spare connection
 *   conflict         at once again
 *   a known id       at once again, looking every id up
 *   refused row      again in halves, and the one that keeps failing alone is answered `error`
 *   server trouble   again in halves, after a pause; if the commit did happen, they are now replays
 *   any other error  as a refused row if other rows can be written, and else as server trouble
 *   the lease ended  nothing: the worker forgets them, and they are claimed again */
#include "worker/dispatch.h"

#include <stdlib.h>

#include "base/log.h"
#include "store/trial_write.h"
#include "worker/busy.h"
#include "worker/running_batch.h"

#define BATCHES_CHECKING_IDS 8
#define MOST_STRIKES 3
#define EAGER_SHARED_BATCHES 2
#define GATHER_MS 20
#define LOG_REFUSED_ROWS_EVERY_MS 60000

/* What a transaction's task, and the trial write that may follow it, have as their owner. */
typedef struct {
    Dispatcher *dispatcher;
    RunningBatch *running;
    Failure failure; /* The transaction's, during the trial write. */
    TrialWrite trial;
} Attempt;

void dispatch_expect_repeats(Dispatcher *dispatcher)
{
    dispatcher->batches_checking_ids = BATCHES_CHECKING_IDS;
}

static void end_committed(Dispatcher *dispatcher, RunningBatch *running)
{
    bool has_written = running->selection.queue_limit;
    EACH (const RunningJob, entry, running->jobs) {
        const Reply *reply = entry->item->reply;
        Op op = entry->job->parsed.request.op;
        bool changes = !(op_rules(op)->flags & OP_ONLY_READS);
        bool had_effect = reply && changes && !reply->replayed && !reply_is_refusal(reply);
        dispatcher->effects[op] += had_effect;
        has_written |= had_effect;
    }
    if (has_written)
        dispatcher->context->write_failures.count = 0;
    if (running->transaction.batch.context.met_unexpected_repeat)
        dispatch_expect_repeats(dispatcher);
    dispatcher->outages = 0;
    running_batch_end_committed(running, dispatcher->context);
}

static void halve(const Dispatcher *dispatcher, const BatchSelection *selection)
{
    scheduler_halve(selection);
    EACH (Job, job, selection->jobs)
        job->effects_seen = dispatcher->effects[job->parsed.request.op];
}

/* NULL unless the batch held one job and nothing else. */
static Job *lone_job(const BatchSelection *selection)
{
    Job *job = selection->jobs.count == 1 ? list_last(selection->jobs) : NULL;
    return job && job->entry_count == selection->queues.count ? job : NULL;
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

static void note_refused_row(Dispatcher *dispatcher, const BatchSelection *selection,
                             const Failure *failure)
{
    WorkerContext *context = dispatcher->context;
    log_refused_row(dispatcher, failure);
    halve(dispatcher, selection);
    /* An event whose own work is refused is left to the next sweep. */
    EACH (EventQueue, queue, selection->queues)
        queue->is_due &= selection->queues.count > 1 && !lone_job(selection);
    Job *job = lone_job(selection);
    if (!job || ++job->strikes < MOST_STRIKES)
        return;
    scheduler_remove(&context->scheduler, job);
    context_turn_away(context, job, STATUS_ERROR,
                      "The database refuses this request. The daemon's log says why.");
}

/* It halves too, in case the batch's size was the cause. */
static void note_outage(Dispatcher *dispatcher, const BatchSelection *selection)
{
    WorkerContext *context = dispatcher->context;
    halve(dispatcher, selection);
    EACH (const Job, job, selection->jobs)
        queue_acquit(context->queue, job->number);
    context_note_failed_write(context);
    dispatch_expect_repeats(dispatcher);
    dispatcher->paused_until_ms = uv_now(context->loop) + clock_backoff_ms(dispatcher->outages++);
}

/* `failure` is needed for RETRY_DATA only. */
static void end_failed(Dispatcher *dispatcher, RunningBatch *running, RetryCause cause,
                       const Failure *failure)
{
    WorkerContext *context = dispatcher->context;
    context->metrics.retries[cause]++;
    if (cause == RETRY_LOCKED) {
        running_batch_end_locked(running, context);
        return;
    }
    if (cause == RETRY_DATA) {
        note_refused_row(dispatcher, &running->selection, failure);
    } else if (cause == RETRY_OUTAGE) {
        note_outage(dispatcher, &running->selection);
    } else if (cause == RETRY_REPEAT) {
        dispatch_expect_repeats(dispatcher);
        EACH (EventQueue, queue, running->selection.queues)
            queue->has_repeat = true;
    }
    running_batch_end_undecided(running, context);
}

static void free_attempt(Attempt *attempt)
{
    running_batch_free(attempt->running);
    free(attempt);
}

/* A trigger may refuse the made-up rows too, but then says so in a way that explains itself. */
static RetryCause cause_by_trial(const Failure *trial_failure)
{
    if (!trial_failure || trial_failure->kind == FAILURE_DATA ||
        trial_failure->kind == FAILURE_DUPLICATE)
        return RETRY_DATA;
    return trial_failure->kind < FAILURE_UNEXPLAINED ? RETRY_CONFLICT : RETRY_OUTAGE;
}

static void on_trial_done(Task *task, const Failure *failure)
{
    Attempt *attempt = task->owner;
    WorkerContext *context = attempt->dispatcher->context;
    if (failure && failure->kind == FAILURE_UNEXPLAINED)
        pool_blame_server(context->pool, &attempt->failure);
    if (context_holds_lease(context))
        end_failed(attempt->dispatcher, attempt->running, cause_by_trial(failure),
                   &attempt->failure);
    else
        running_batch_end_undecided(attempt->running, context);
    trial_write_free(&attempt->trial);
    free_attempt(attempt);
}

static void start_trial(Attempt *attempt, const Failure *failure)
{
    WorkerContext *context = attempt->dispatcher->context;
    attempt->failure = *failure;
    trial_write_init(&attempt->trial, context->config->redis.prefix, uv_hrtime());
    attempt->trial.transaction.writes_feed = context->config->feed.enabled;
    attempt->trial.task.done = on_trial_done;
    attempt->trial.task.owner = attempt;
    pool_try(context->pool, &attempt->trial.task);
}

/* Whether a job fails again by itself, though others of its op have taken effect in between. */
static bool is_singled_out(const Dispatcher *dispatcher, const BatchSelection *selection)
{
    const Job *job = lone_job(selection);
    return job && job->batch_limit &&
           job->effects_seen != dispatcher->effects[job->parsed.request.op];
}

/* Returns false if a trial write has taken the attempt over. */
static bool end_unexplained(Attempt *attempt, const Failure *failure)
{
    Dispatcher *dispatcher = attempt->dispatcher;
    RunningBatch *running = attempt->running;
    ConnectionPool *pool = dispatcher->context->pool;
    if (transaction_is_committing(&running->transaction)) {
        pool_blame_server(pool, failure); /* A bad row would have failed before the COMMIT. */
        end_failed(dispatcher, running, RETRY_OUTAGE, failure);
    } else if (is_singled_out(dispatcher, &running->selection)) {
        end_failed(dispatcher, running, RETRY_DATA, failure);
    } else if (pool_idle_count(pool)) {
        start_trial(attempt, failure);
        return false;
    } else {
        end_failed(dispatcher, running, RETRY_OUTAGE, failure);
    }
    return true;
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
        return transaction->batch.context.assumes_new_ids ? RETRY_REPEAT : RETRY_DATA;
    case FAILURE_DATA:
        return RETRY_DATA;
    default:
        return RETRY_OUTAGE;
    }
}

static bool is_of_quiet_jobs(const BatchSelection *selection)
{
    return selection->is_shared && !selection->takes_due;
}

static void on_done(Task *task, const Failure *failure)
{
    Attempt *attempt = task->owner;
    Dispatcher *dispatcher = attempt->dispatcher;
    WorkerContext *context = dispatcher->context;
    RunningBatch *running = attempt->running;
    const Transaction *transaction = &running->transaction;
    dispatcher->waiting_batches -= running->selection.waits;
    dispatcher->shared_batches -= is_of_quiet_jobs(&running->selection);
    dispatcher->due_batches -= running->selection.takes_due;
    if (transaction->verdict == VERDICT_DEPOSED && context_holds_lease(context)) {
        log_warning("database: another daemon has taken over this queue");
        context_leave_lease(context);
    }

    if (!context_holds_lease(context))
        running_batch_end_undecided(running, context);
    else if (!failure && transaction->verdict == VERDICT_COMMITTED)
        end_committed(dispatcher, running);
    else if (!failure || failure->kind != FAILURE_UNEXPLAINED)
        end_failed(dispatcher, running, cause_of(transaction, failure), failure);
    else if (!end_unexplained(attempt, failure))
        return;
    free_attempt(attempt);
}

/* No reply is sent before the commit has ended. */
static void render_during_commit(Task *task)
{
    Attempt *attempt = task->owner;
    if (transaction_is_committing(&attempt->running->transaction))
        running_batch_render(attempt->running, &attempt->dispatcher->context->json);
}

/* Quiet events cost least in few, large transactions. So while some of theirs are open, the rest
 * gather for a moment; but no longer, since those may be slow. */
uint64_t dispatch_gathering_ms(const Dispatcher *dispatcher)
{
    uint64_t since_ms = uv_now(dispatcher->context->loop) - dispatcher->last_shared_ms;
    bool gathers = dispatcher->shared_batches >= EAGER_SHARED_BATCHES && since_ms < GATHER_MS;
    return gathers ? GATHER_MS - since_ms : 0;
}

static bool start_batch(Dispatcher *dispatcher, BatchSelection wanted)
{
    WorkerContext *context = dispatcher->context;
    RunningBatch *running = running_batch_select(context, wanted);
    if (!running)
        return false;
    const BatchSelection *selection = &running->selection;
    Transaction *transaction = &running->transaction;
    transaction->batch.context.assumes_new_ids =
        !dispatcher->batches_checking_ids && !selection->has_repeat;
    dispatcher->batches_checking_ids -= dispatcher->batches_checking_ids > 0;
    dispatcher->waiting_batches += selection->waits;
    dispatcher->due_batches += selection->takes_due;
    dispatcher->last_took_due = selection->takes_due;
    dispatcher->shared_batches += is_of_quiet_jobs(selection);
    if (is_of_quiet_jobs(selection))
        dispatcher->last_shared_ms = uv_now(context->loop);

    Attempt *attempt = memory_zeroed(sizeof *attempt);
    attempt->dispatcher = dispatcher;
    attempt->running = running;
    transaction->task.owner = attempt;
    transaction->task.meanwhile = render_during_commit;
    transaction->task.done = on_done;
    pool_try(context->pool, &transaction->task);
    return true;
}

/* Skipping alone would starve a daemon whose rival takes the lock again as soon as it lets go. So a
 * parked queue also waits for the lock, but never on more than a part of the pool. */
static bool may_wait(const Dispatcher *dispatcher)
{
    const WorkerContext *context = dispatcher->context;
    return context->scheduler.parked &&
           dispatcher->waiting_batches < (pool_open_count(context->pool) + 2) / 4;
}

static bool start_batch_of_jobs(Dispatcher *dispatcher)
{
    return dispatcher->context->scheduler.ready &&
           start_batch(dispatcher,
                       (BatchSelection){.spares_quiet = dispatch_gathering_ms(dispatcher) > 0});
}

/* Work that nobody waits for gets at most half of the pool. */
static bool start_batch_of_due(Dispatcher *dispatcher)
{
    const WorkerContext *context = dispatcher->context;
    return context->scheduler.due &&
           dispatcher->due_batches < (pool_open_count(context->pool) + 1) / 2 &&
           start_batch(dispatcher, (BatchSelection){.takes_due = true});
}

/* The two kinds take turns, so that neither starves the other of connections. */
static bool start_next_batch(Dispatcher *dispatcher)
{
    if (dispatcher->last_took_due)
        return start_batch_of_jobs(dispatcher) || start_batch_of_due(dispatcher);
    return start_batch_of_due(dispatcher) || start_batch_of_jobs(dispatcher);
}

static void turn_away_busy(WorkerContext *context)
{
    Arena arena = {0};
    List jobs = busy_take_jobs(&context->scheduler, &arena, context->batch_messages.held_bytes,
                               uv_now(context->loop));
    EACH (Job, job, jobs)
        context_turn_away(context, job, STATUS_BUSY,
                          "Other work has this event locked. Send the same request again.");
    arena_free(&arena);
}

void dispatch_step(Dispatcher *dispatcher)
{
    WorkerContext *context = dispatcher->context;
    uint64_t now_ms = uv_now(context->loop);
    turn_away_busy(context);
    if (now_ms < dispatcher->paused_until_ms ||
        queue_unacknowledged_bytes(context->queue) > WINDOW_BYTES)
        return;
    scheduler_tick(&context->scheduler, now_ms);
    while (may_wait(dispatcher) && pool_idle_count(context->pool))
        start_batch(dispatcher, (BatchSelection){.waits = true});
    while (pool_idle_count(context->pool))
        if (!start_next_batch(dispatcher))
            break;
}
