#include "worker/running_batch.h"

#include <stddef.h>
#include <stdlib.h>

#include "protocol/render.h"
#include "worker/respond.h"

/* An event's jobs are in the order of their pushes. Those of an open batch are still among them. */
static int64_t earliest_push_ms(const Worker *worker, const ScheduledEvent *event)
{
    int64_t unplaced_ms = worker_earliest_unplaced_push_ms(worker);
    const Job *oldest = scheduler_oldest_job(event);
    return oldest ? MIN_OF(oldest->earliest_push_ms, unplaced_ms) : unplaced_ms;
}

static BatchItem *add_job(Batch *batch, const Job *job)
{
    const Request *request = &job->parsed.request;
    if (!request->order)
        return batch_add(batch, request);
    return batch_add_for_order(batch, request, scheduler_order_events(job, &batch->context.arena));
}

static void fill_batch(RunningBatch *running, const Worker *worker)
{
    Batch *batch = &running->transaction.batch;
    batch->is_shared = running->selection.is_shared;
    EACH (Job, job, running->selection.jobs) {
        RunningJob *entry = ARENA_NEW(&batch->context.arena, RunningJob);
        *entry = (RunningJob){job, add_job(batch, job)};
        entry->item->may_be_repeat = job->may_be_repeat;
        entry->item->has_begun = job->has_begun;
        list_append(&running->jobs, &batch->context.arena, entry);
    }
    EACH (const ScheduledEvent, event, running->selection.events)
        batch_event(batch, event->name)->earliest_push_ms = earliest_push_ms(worker, event);
}

RunningBatch *running_batch_select(Worker *worker, BatchSelection wanted)
{
    RunningBatch *running = memory_zeroed(sizeof *running);
    Transaction *transaction = &running->transaction;
    transaction_init(transaction, worker->config->redis.prefix);
    running->selection = (BatchSelection){&transaction->batch.context.arena, wanted.waits,
                                          wanted.spares_quiet, wanted.takes_due, wanted.follows};
    if (!selection_make(&worker->scheduler, &running->selection)) {
        running_batch_free(running);
        return NULL;
    }
    fill_batch(running, worker);
    transaction->locking = wanted.waits ? LOCK_OR_WAIT : LOCK_OR_SKIP;
    transaction->queue_id = worker->queue_id;
    transaction->mark = &worker->bookmarks.mark;
    transaction->bookmark = bookmarks_take(&worker->bookmarks, uv_now(worker->loop));
    transaction->writes_feed = worker->config->feed.enabled;
    return running;
}

RunningBatch *running_batch_of(Task *task)
{
    return (RunningBatch *)((char *)task - offsetof(RunningBatch, transaction.task));
}

void running_batch_render(RunningBatch *running, Buffer *scratch)
{
    Arena *arena = &running->transaction.batch.context.arena;
    EACH (RunningJob, entry, running->jobs) {
        if (!entry->item->reply)
            continue;
        buffer_clear(scratch);
        render_reply(scratch, entry->job->parsed.request.id, entry->item->reply);
        entry->reply = (Span){arena_copy(arena, scratch->bytes, scratch->length), scratch->length};
    }
    buffer_reset(scratch);
}

static void answer_decided(RunningBatch *running, Worker *worker)
{
    uint64_t now_ns = uv_hrtime();
    size_t count = 0;
    EACH (const RunningJob, entry, running->jobs) {
        Job *job = entry->job;
        job->has_begun = entry->item->has_begun;
        if (!entry->item->reply)
            continue;
        histogram_observe(&worker->metrics.decision_seconds,
                          (double)(now_ns - job->claimed_ns) / 1e9);
        scheduler_remove_decided(&worker->scheduler, job);
        respond_with_json(worker, job, entry->item->reply->status, entry->reply);
        count++;
    }
    if (count)
        histogram_observe(&worker->metrics.batch_requests, (double)count);
}

static void give_back(Worker *worker, ScheduledEvent *event, Hindrance hindrance, bool parks)
{
    if (hindrance && event->entries)
        queue_end_suspicion(worker->queue, event->entries->job->number);
    scheduler_note_try(&worker->scheduler, event, hindrance, uv_now(worker->loop));
    scheduler_give_back(&worker->scheduler, event, parks);
}

static Hindrance hindrance_of(EventOutcome outcome)
{
    if (outcome.was_locked)
        return HINDRANCE_LOCKED;
    return outcome.is_unfinished ? HINDRANCE_UNFINISHED : HINDRANCE_NONE;
}

static uint32_t count_unfinished(const RunningBatch *running)
{
    uint32_t count = 0;
    EACH (const ScheduledEvent, event, running->selection.events)
        count += batch_outcome(&running->transaction.batch, event->name).is_unfinished;
    return count;
}

/* The jobs that were decided are gone, so this goes by the items. */
static void add_missing_events(const RunningBatch *running, Worker *worker)
{
    EACH (const RunningJob, entry, running->jobs)
        if (!entry->item->reply && entry->item->missing_events.count)
            scheduler_add_events(&worker->scheduler, entry->job, entry->item->missing_events,
                                 MAX_ORDER_PARTS);
}

/* The batch's events, with those first that had no request decided. They are given back in this
 * order, so an event whose requests each use up a transaction cannot keep the others waiting. */
static List passed_over_first(RunningBatch *running)
{
    Arena *arena = running->selection.arena;
    Map decided = {0};
    EACH (const RunningJob, entry, running->jobs)
        for (uint32_t i = 0; entry->item->reply && i < entry->job->entry_count; i++)
            *map_slot(&decided, arena, entry->job->entries[i].event->name) = entry->job;
    List events = {0};
    for (int was_decided = false; was_decided <= true; was_decided++)
        EACH (ScheduledEvent, event, running->selection.events)
            if ((map_get(&decided, event->name) != NULL) == was_decided)
                list_append(&events, arena, event);
    return events;
}

static bool has_undecided(const RunningBatch *running)
{
    EACH (const RunningJob, entry, running->jobs)
        if (!entry->item->reply)
            return true;
    return false;
}

void running_batch_end_committed(RunningBatch *running, Worker *worker)
{
    uint32_t unfinished_count = count_unfinished(running);
    List events = has_undecided(running) ? passed_over_first(running) : running->selection.events;
    answer_decided(running, worker);
    EACH (ScheduledEvent, event, events) {
        EventOutcome outcome = batch_outcome(&running->transaction.batch, event->name);
        Hindrance hindrance = hindrance_of(outcome);
        worker->metrics.retries[RETRY_LOCKED] += outcome.was_locked;
        worker->has_written[STREAM_NOTICES] |= outcome.has_notices;
        worker->has_written[STREAM_CHANGES] |=
            outcome.has_changes && running->transaction.writes_feed;
        if (hindrance == HINDRANCE_UNFINISHED)
            worker->progress_ms = uv_now(worker->loop);
        selection_note_commit(event, outcome.is_unfinished, unfinished_count);
        give_back(worker, event, hindrance, outcome.was_locked);
    }
    add_missing_events(running, worker);
}

/* A lock timeout does not say which lock it was. If the batch waited for its events, the next try
 * skips locked ones, and so finds out. If it did not, the lock was on some other row or table, and
 * each event goes alone to find out which of them needs that. */
void running_batch_end_locked(RunningBatch *running, Worker *worker)
{
    bool waited = running->selection.waits;
    EACH (ScheduledEvent, event, running->selection.events) {
        bool may_be_locked = !waited || event->hindrance == HINDRANCE_LOCKED;
        event->is_due = false;
        event->goes_alone = !waited;
        give_back(worker, event, may_be_locked ? HINDRANCE_LOCKED : HINDRANCE_NONE, false);
    }
}

void running_batch_end_undecided(RunningBatch *running, Worker *worker)
{
    EACH (ScheduledEvent, event, running->selection.events)
        give_back(worker, event, HINDRANCE_NONE, false);
}

void running_batch_free(RunningBatch *running)
{
    transaction_free(&running->transaction);
    free(running);
}
