/* How a batch can end, and what becomes of its jobs:
 *
 *   committed        those that were decided are answered; the rest are next again
 *   locked           the event is parked; it tries again soon, or waits on a spare connection
 *   conflict         at once again
 *   a known id       at once again, looking every id up
 *   refused row      again in halves, and the one that keeps failing alone is answered `error`
 *   damaged event    as a refused row
 *   server trouble   again in halves, after a pause; if the commit did happen, they are now replays
 *   any other error  as a refused row if other rows can be written, and else as server trouble
 *   discarded        at once again: a follower that fails early is not to blame
 *   the lease ended  nothing: the worker forgets them, and they are claimed again */
#include "worker/retries.h"

#include <stdlib.h>

#include "base/log.h"
#include "store/trial_write.h"
#include "worker/respond.h"

#define BATCHES_CHECKING_IDS 8
#define MOST_STRIKES 3
#define LOG_REFUSED_ROWS_EVERY_MS 60000

/* A trial write, and the failed batch that waits for its result. on_trial_done() frees all
 * three. */
typedef struct {
    Retries *retries;
    RunningBatch *running;
    Failure failure; /* The batch's. */
    TrialWrite write;
} Trial;

void retries_expect_repeats(Retries *retries)
{
    retries->batches_checking_ids = BATCHES_CHECKING_IDS;
}

bool retries_may_assume_new_ids(Retries *retries, const BatchSelection *selection)
{
    if (!retries->batches_checking_ids)
        return !selection->has_repeat;
    retries->batches_checking_ids--;
    return false;
}

static void end_committed(Retries *retries, RunningBatch *running)
{
    bool has_written = running->selection.event_limit;
    EACH (const RunningJob, entry, running->jobs) {
        const Reply *reply = entry->item->reply;
        Op op = entry->job->parsed.request.op;
        bool changes = !(op_rules(op)->flags & OP_ONLY_READS);
        bool had_effect = reply && changes && !reply->replayed && !reply_is_refusal(reply);
        retries->effects[op] += had_effect;
        has_written |= had_effect;
    }
    if (has_written)
        retries->worker->write_failures.count = 0;
    if (running->transaction.batch.context.met_unexpected_repeat)
        retries_expect_repeats(retries);
    retries->outages = 0;
    running_batch_end_committed(running, retries->worker);
}

static void halve(const Retries *retries, const BatchSelection *selection)
{
    selection_halve(selection);
    EACH (Job, job, selection->jobs)
        job->effects_seen = retries->effects[job->parsed.request.op];
}

/* NULL unless the batch held one job and nothing else. */
static Job *lone_job(const BatchSelection *selection)
{
    Job *job = selection->jobs.count == 1 ? list_last(selection->jobs) : NULL;
    return job && job->entry_count == selection->events.count ? job : NULL;
}

static void log_refused_row(Retries *retries, const Failure *failure)
{
    uint64_t now_ms = uv_now(retries->worker->loop);
    if (!retries->refused_rows.subject ||
        now_ms - retries->refused_rows_logged_ms > LOG_REFUSED_ROWS_EVERY_MS) {
        retries->refused_rows = (Outage){.subject = "database refuses a row"};
        retries->refused_rows_logged_ms = now_ms;
    }
    outage_report(&retries->refused_rows, failure->problem.text);
}

static void note_refused_row(Retries *retries, const BatchSelection *selection,
                             const Failure *failure)
{
    Worker *worker = retries->worker;
    log_refused_row(retries, failure);
    halve(retries, selection);
    /* An event may be due for work that the database refuses. Once the event is alone in a batch,
     * or with one job, that work is left to the next sweep. */
    EACH (ScheduledEvent, event, selection->events)
        event->is_due &= selection->events.count > 1 && !lone_job(selection);
    Job *job = lone_job(selection);
    if (!job || ++job->strikes < MOST_STRIKES)
        return;
    scheduler_remove(&worker->scheduler, job);
    respond_with_status(worker, job, STATUS_ERROR,
                        "The database refuses this request. The daemon's log says why.");
}

/* The batch is also halved, in case its size caused the failure. */
static void note_outage(Retries *retries, const BatchSelection *selection)
{
    Worker *worker = retries->worker;
    halve(retries, selection);
    EACH (const Job, job, selection->jobs)
        queue_end_suspicion(worker->queue, job->number);
    worker_note_failed_write(worker);
    retries_expect_repeats(retries);
    retries->paused_until_ms = uv_now(worker->loop) + clock_backoff_ms(retries->outages++);
}

/* `failure` is needed for RETRY_DATA only. */
static void end_failed(Retries *retries, RunningBatch *running, RetryCause cause,
                       const Failure *failure)
{
    Worker *worker = retries->worker;
    worker->metrics.retries[cause]++;
    if (cause == RETRY_LOCKED) {
        running_batch_end_locked(running, worker);
        return;
    }
    if (cause == RETRY_DATA) {
        note_refused_row(retries, &running->selection, failure);
    } else if (cause == RETRY_OUTAGE) {
        note_outage(retries, &running->selection);
    } else if (cause == RETRY_REPEAT) {
        retries_expect_repeats(retries);
        EACH (ScheduledEvent, event, running->selection.events)
            event->has_repeat = true;
    }
    running_batch_end_undecided(running, worker);
}

/* If the trial's rows were written, the batch's own rows were at fault. The same goes if the
 * trial's rows were refused as bad data, which a trigger may do. */
static RetryCause cause_by_trial(const Failure *trial_failure)
{
    if (!trial_failure || trial_failure->kind == FAILURE_DATA ||
        trial_failure->kind == FAILURE_DUPLICATE)
        return RETRY_DATA;
    return trial_failure->kind < FAILURE_UNEXPLAINED ? RETRY_CONFLICT : RETRY_OUTAGE;
}

static void on_trial_done(Task *task, const Failure *failure)
{
    Trial *trial = task->owner;
    Worker *worker = trial->retries->worker;
    if (failure && failure->kind == FAILURE_UNEXPLAINED)
        database_blame_server(worker->database, &trial->failure);
    if (worker_holds_lease(worker))
        end_failed(trial->retries, trial->running, cause_by_trial(failure), &trial->failure);
    else
        running_batch_end_undecided(trial->running, worker);
    trial_write_free(&trial->write);
    running_batch_free(trial->running);
    free(trial);
}

/* The trial takes ownership of the batch. */
static void start_trial(Retries *retries, RunningBatch *running, const Failure *failure)
{
    Worker *worker = retries->worker;
    Trial *trial = memory_zeroed(sizeof *trial);
    trial->retries = retries;
    trial->running = running;
    trial->failure = *failure;
    trial_write_init(&trial->write, worker->config->redis.prefix, uv_hrtime());
    trial->write.transaction.writes_feed = worker->config->feed.enabled;
    trial->write.task.done = on_trial_done;
    trial->write.task.owner = trial;
    database_try(worker->database, &trial->write.task);
}

/* Whether a job has failed again in a batch of its own, although other requests of its op have
 * taken effect since it last failed. The server then works, so the job is at fault. */
static bool is_singled_out(const Retries *retries, const BatchSelection *selection)
{
    const Job *job = lone_job(selection);
    return job && job->batch_limit && job->effects_seen != retries->effects[job->parsed.request.op];
}

/* Returns false if a trial write has taken the batch over. */
static bool end_unexplained(Retries *retries, RunningBatch *running, const Failure *failure)
{
    Database *database = retries->worker->database;
    if (transaction_is_committing(&running->transaction)) {
        /* A bad row would have failed before the COMMIT. */
        database_blame_server(database, failure);
        end_failed(retries, running, RETRY_OUTAGE, failure);
    } else if (is_singled_out(retries, &running->selection)) {
        end_failed(retries, running, RETRY_DATA, failure);
    } else if (database_idle_connections(database)) {
        start_trial(retries, running, failure);
        return false;
    } else {
        end_failed(retries, running, RETRY_OUTAGE, failure);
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

static void end_damaged(Retries *retries, RunningBatch *running)
{
    Failure failure = {FAILURE_DATA};
    problem_set(&failure.problem, "the event \"%s\" has lost rows: run `headcount check`",
                running->transaction.damaged->row.name);
    end_failed(retries, running, RETRY_DATA, &failure);
}

static bool is_discarded(const Transaction *transaction, const Failure *failure)
{
    return failure ? transaction->is_early : transaction->verdict == VERDICT_DISCARDED;
}

/* The new mark goes to Redis ahead of the batch's answers. */
static void give_back_bookmark(Worker *worker, const Transaction *transaction,
                               const Failure *failure)
{
    if (failure && failure->kind >= FAILURE_REFUSED) {
        bookmarks_give_back_later(&worker->bookmarks, transaction->bookmark, uv_now(worker->loop));
        return;
    }
    bool was_committed =
        !failure && transaction->verdict == VERDICT_COMMITTED && transaction->wrote_bookmark;
    bookmarks_give_back(&worker->bookmarks, transaction->bookmark, was_committed);
    if (was_committed)
        worker_store_mark(worker);
}

void retries_end_batch(Retries *retries, RunningBatch *running, const Failure *failure)
{
    Worker *worker = retries->worker;
    const Transaction *transaction = &running->transaction;
    give_back_bookmark(worker, transaction, failure);
    if (transaction->verdict == VERDICT_SHUT_OUT)
        worker_heed_check(worker, &transaction->check);

    if (!worker_holds_lease(worker) || is_discarded(transaction, failure))
        running_batch_end_undecided(running, worker);
    else if (!failure && transaction->verdict == VERDICT_COMMITTED)
        end_committed(retries, running);
    else if (!failure && transaction->verdict == VERDICT_DAMAGED)
        end_damaged(retries, running);
    else if (!failure || failure->kind != FAILURE_UNEXPLAINED)
        end_failed(retries, running, cause_of(transaction, failure), failure);
    else if (!end_unexplained(retries, running, failure))
        return;
    running_batch_free(running);
}
