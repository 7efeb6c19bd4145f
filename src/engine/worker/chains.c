#include "worker/chains.h"

#include <utlist.h>

#include "store/client/session.h"

/* A batch with fewer jobs than this ends too soon for a follower to save any time. */
#define LEAST_JOBS 100

/* After a follower has failed, none starts for this long. The cause, such as another writer, would
 * likely fail the next one too. */
#define PAUSE_MS 2000

/* A follower that waits for its turn keeps the rows that it has written locked. It is discarded
 * after this long, before a transaction that waits for those rows times out. */
#define MOST_WAIT_MS 800

_Static_assert(2 * MOST_WAIT_MS < SESSION_IDLE_LIMIT_SECONDS * 1000,
               "a wait must keep its session");

static int length_of_chain(const RunningBatch *last)
{
    int length = 0;
    for (; last; last = last->earlier)
        length++;
    return length;
}

/* How many batches a chain may have. One connection stays free for other work, and a chain takes at
 * most half of the connections. */
static int most_length(const Worker *worker)
{
    const Database *database = worker->database;
    if (database_is_galera(database) || database_idle_connections(database) < 2)
        return 1;
    return MIN_OF((int)worker->config->database.overlap, database_open_connections(database) / 2);
}

/* A follower is at least as large as the batch before it, or half full. So batches overlap only
 * while the database is what holds requests up, and do not shrink into many small commits. */
static bool has_enough_behind(const RunningBatch *last)
{
    size_t count = last->jobs.count;
    return selection_has_jobs_behind(&last->selection,
                                     last->selection.weight > BATCH_WEIGHT / 2
                                         ? count * (BATCH_WEIGHT / 2) / last->selection.weight
                                         : count);
}

RunningBatch *chains_find_last(Chains *chains)
{
    const Worker *worker = chains->worker;
    if (worker->scheduler.job_count < 2 * LEAST_JOBS ||
        uv_now(worker->loop) < chains->paused_until_ms)
        return NULL;
    int most = most_length(worker);
    RunningBatch *last;
    DL_FOREACH (chains->open, last) {
        const Transaction *transaction = &last->transaction;
        if (!last->takes_follower || transaction->batch.stage != BATCH_DONE ||
            length_of_chain(last) >= most || !has_enough_behind(last))
            continue;
        last->takes_follower = false;
        if (transaction->verdict == VERDICT_COMMITTED && overlap_may_follow(&transaction->batch))
            return last;
    }
    return NULL;
}

void chains_add(Chains *chains, RunningBatch *running, RunningBatch *earlier)
{
    const BatchSelection *selection = &running->selection;
    DL_APPEND(chains->open, running);
    running->takes_follower =
        running->jobs.count >= LEAST_JOBS && !selection->waits && !selection->job_limit;
    if (!earlier)
        return;
    running->is_follower = true;
    running->worked_ms = uv_now(chains->worker->loop);
    running->earlier = earlier;
    earlier->later = running;
    transaction_follow(&running->transaction, &earlier->transaction);
}

static void stop_following(Chains *chains, RunningBatch *follower, bool earlier_has_committed)
{
    if (follower->earlier)
        follower->earlier->later = NULL;
    follower->earlier = NULL;
    transaction_stop_following(&follower->transaction, earlier_has_committed);
    if (follower->transaction.task.is_paused)
        database_resume(chains->worker->database, &follower->transaction.task);
}

static void discard_from(Chains *chains, RunningBatch *first)
{
    for (RunningBatch *follower = first, *later; follower; follower = later) {
        later = follower->later;
        stop_following(chains, follower, false);
    }
}

void chains_remove(Chains *chains, RunningBatch *running, const Failure *failure)
{
    Worker *worker = chains->worker;
    bool has_committed = !failure && running->transaction.verdict == VERDICT_COMMITTED;
    DL_DELETE(chains->open, running);
    if (running->earlier)
        running->earlier->later = NULL;
    if (running->later && has_committed && worker_holds_lease(worker))
        stop_following(chains, running->later, true);
    else
        discard_from(chains, running->later);

    if (running->is_follower)
        worker->metrics.overlaps[has_committed ? OVERLAP_COMMITTED : OVERLAP_DISCARDED]++;
    if (running->is_follower && !has_committed)
        chains->paused_until_ms = uv_now(worker->loop) + PAUSE_MS;
}

bool chains_are_unwinding(const Chains *chains)
{
    const RunningBatch *running;
    DL_FOREACH (chains->open, running)
        if (running->is_follower && running->transaction.verdict != VERDICT_COMMITTED)
            return true;
    return false;
}

void chains_advance(Chains *chains)
{
    uint64_t now_ms = uv_now(chains->worker->loop);
    RunningBatch *running;
    DL_FOREACH (chains->open, running) {
        if (!running->transaction.task.is_paused)
            running->worked_ms = now_ms;
        else if (now_ms - running->worked_ms > MOST_WAIT_MS)
            discard_from(chains, running);
    }
}
