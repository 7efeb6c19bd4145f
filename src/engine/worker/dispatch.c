#include "worker/dispatch.h"

#include "worker/busy.h"
#include "worker/respond.h"

#define EAGER_SHARED_BATCHES 2
#define GATHER_MS 20
#define GATHER_BEHIND_CROWD_MS 500

/* Past this, no batch starts. An answer is in memory twice until Redis has it, so one of the
 * largest must be gone before the next is made. */
#define MOST_UNACKNOWLEDGED_BYTES (MAX_REPLY_BYTES * 3 / 4)

void dispatch_init(Dispatcher *dispatcher, Worker *worker)
{
    *dispatcher = (Dispatcher){.worker = worker,
                               .retries = {.worker = worker},
                               .chains = {worker},
                               .order_lookup = {worker}};
}

static bool is_of_quiet_jobs(const BatchSelection *selection)
{
    return selection->is_shared && !selection->takes_due;
}

static void on_done(Task *task, const Failure *failure)
{
    Dispatcher *dispatcher = task->owner;
    RunningBatch *running = running_batch_of(task);
    dispatcher->waiting_batches -= running->selection.waits;
    dispatcher->shared_batches -= is_of_quiet_jobs(&running->selection);
    dispatcher->crowd_batches -= selection_is_crowd(&running->selection);
    dispatcher->due_batches -= running->selection.takes_due;
    chains_remove(&dispatcher->chains, running, failure);
    retries_end_batch(&dispatcher->retries, running, failure);
}

/* No reply is sent before the commit has ended. */
static void render_during_commit(Task *task)
{
    Dispatcher *dispatcher = task->owner;
    RunningBatch *running = running_batch_of(task);
    if (transaction_is_committing(&running->transaction))
        running_batch_render(running, &dispatcher->worker->json);
}

/* Quiet events cost least in few, large transactions. So while some of theirs are open, the rest
 * gather for a moment; but no longer, since those may be slow.
 *
 * Behind a crowd of carts they wait longer. Two such batches side by side each keep most carts from
 * the other, so both stay small, and so do all that come after them. */
uint64_t dispatch_gathering_ms(const Dispatcher *dispatcher)
{
    uint64_t since_ms = uv_now(dispatcher->worker->loop) - dispatcher->last_shared_ms;
    uint64_t gather_ms = dispatcher->shared_batches >= EAGER_SHARED_BATCHES ? GATHER_MS : 0;
    if (dispatcher->crowd_batches)
        gather_ms = GATHER_BEHIND_CROWD_MS;
    return since_ms < gather_ms ? gather_ms - since_ms : 0;
}

/* `earlier` is the batch that it follows, or NULL. */
static bool start_batch(Dispatcher *dispatcher, BatchSelection wanted, RunningBatch *earlier)
{
    Worker *worker = dispatcher->worker;
    wanted.follows = earlier ? &earlier->selection : NULL;
    RunningBatch *running = running_batch_select(worker, wanted);
    if (!running)
        return false;
    const BatchSelection *selection = &running->selection;
    Transaction *transaction = &running->transaction;
    transaction->batch.context.assumes_new_ids =
        retries_may_assume_new_ids(&dispatcher->retries, selection);
    dispatcher->waiting_batches += selection->waits;
    dispatcher->crowd_batches += selection_is_crowd(selection);
    dispatcher->due_batches += selection->takes_due;
    dispatcher->last_took_due = selection->takes_due;
    dispatcher->shared_batches += is_of_quiet_jobs(selection);
    if (is_of_quiet_jobs(selection))
        dispatcher->last_shared_ms = uv_now(worker->loop);

    chains_add(&dispatcher->chains, running, earlier);
    transaction->task.owner = dispatcher;
    transaction->task.meanwhile = render_during_commit;
    transaction->task.done = on_done;
    database_try(worker->database, &transaction->task);
    return true;
}

/* Skipping alone would starve a daemon whose rival takes the lock again as soon as it lets go. So a
 * parked event also waits for the lock, but never on more than a quarter of the connections. */
static bool may_wait(const Dispatcher *dispatcher)
{
    const Worker *worker = dispatcher->worker;
    return worker->scheduler.parked &&
           dispatcher->waiting_batches < (database_open_connections(worker->database) + 2) / 4;
}

static bool start_batch_of_jobs(Dispatcher *dispatcher)
{
    return dispatcher->worker->scheduler.ready &&
           start_batch(dispatcher,
                       (BatchSelection){.spares_quiet = dispatch_gathering_ms(dispatcher) > 0},
                       NULL);
}

/* Work that nobody waits for gets at most half of the connections. */
static bool start_batch_of_due(Dispatcher *dispatcher)
{
    const Worker *worker = dispatcher->worker;
    return worker->scheduler.due &&
           dispatcher->due_batches < (database_open_connections(worker->database) + 1) / 2 &&
           start_batch(dispatcher, (BatchSelection){.takes_due = true}, NULL);
}

/* The two kinds take turns, so that neither starves the other of connections. */
static bool start_next_batch(Dispatcher *dispatcher)
{
    if (dispatcher->last_took_due)
        return start_batch_of_jobs(dispatcher) || start_batch_of_due(dispatcher);
    return start_batch_of_due(dispatcher) || start_batch_of_jobs(dispatcher);
}

static void turn_away_busy(Worker *worker)
{
    Arena arena = {0};
    List jobs = busy_take_jobs(&worker->scheduler, &arena, worker->batch_messages.held_bytes,
                               uv_now(worker->loop));
    EACH (Job, job, jobs)
        respond_with_status(worker, job, STATUS_BUSY,
                            "Other work has this event locked. Send the same request again.");
    arena_free(&arena);
}

void dispatch_advance(Dispatcher *dispatcher)
{
    Worker *worker = dispatcher->worker;
    uint64_t now_ms = uv_now(worker->loop);
    if (!chains_are_unwinding(&dispatcher->chains))
        turn_away_busy(worker);
    if (now_ms < dispatcher->retries.paused_until_ms ||
        queue_unacknowledged_bytes(worker->queue) > MOST_UNACKNOWLEDGED_BYTES)
        return;
    scheduler_tick(&worker->scheduler, now_ms);
    order_lookup_advance(&dispatcher->order_lookup);
    while (may_wait(dispatcher) && database_idle_connections(worker->database))
        start_batch(dispatcher, (BatchSelection){.waits = true}, NULL);
    while (database_idle_connections(worker->database))
        if (!start_next_batch(dispatcher))
            break;
    for (RunningBatch *last; (last = chains_find_last(&dispatcher->chains));)
        start_batch(dispatcher, (BatchSelection){0}, last);
}
