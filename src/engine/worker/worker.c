#include "worker/worker.h"

#include "base/log.h"

void worker_leave_lease(Worker *worker)
{
    life_move(&worker->life, worker->life == LIFE_FINISHING ? LIFE_STOPPING : LIFE_LEAVING);
}

void worker_note_failed_write(Worker *worker)
{
    WriteFailures *failures = &worker->write_failures;
    failures->last_ms = uv_now(worker->loop);
    if (!failures->count++)
        failures->first_ms = failures->last_ms;
}

void worker_store_mark(Worker *worker)
{
    if (!worker_holds_lease(worker))
        return;
    buffer_clear(&worker->json);
    mark_format(&worker->bookmarks.mark, &worker->json);
    queue_store_mark(worker->queue, (Span){worker->json.bytes, worker->json.length});
}

void worker_heed_check(Worker *worker, const MarkCheck *check)
{
    Standing standing = mark_check_standing(check);
    if (standing == STANDING_CURRENT || !worker_holds_lease(worker))
        return;
    if (standing == STANDING_LATER_EPOCH)
        log_warning("database: another daemon has taken over this queue");
    worker->met_later_schema |= standing == STANDING_LATER_SCHEMA;
    worker_leave_lease(worker);
}

void worker_note_clock(Worker *worker, const MarkCheck *check)
{
    queue_set_clock(worker->queue, check->now_ms, check->received_ns);
}

int64_t worker_earliest_unplaced_push_ms(const Worker *worker)
{
    int64_t queued_ms = queue_earliest_push_ms(worker->queue);
    const Job *oldest = worker->scheduler.awaiting_events;
    return oldest ? MIN_OF(oldest->earliest_push_ms, queued_ms) : queued_ms;
}
