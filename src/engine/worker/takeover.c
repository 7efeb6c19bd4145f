#include "worker/takeover.h"

#include "base/log.h"

#define CHECK_EVERY_MS 250

static void note_halt(Worker *worker, const MarkCheck *check)
{
    Problem *halt = &worker->metrics.halt;
    Problem cause = {""};
    if (mark_check_standing(check) == STANDING_BEHIND)
        problem_set(&cause,
                    "the database \"%s\" %s. Nothing is decided until the daemon has the right "
                    "database, or you accept this one with \"headcount resume\"",
                    worker->config->database.name,
                    check->found.epoch
                        ? "has gone back, as after a restore or a failover to a replica that lagged"
                        : "is another one than this queue has used, or is older than the queue");
    if (cause.text[0] && strcmp(cause.text, halt->text) != 0)
        log_error("halted: %s", cause.text);
    else if (!cause.text[0] && halt->text[0])
        log_info("the halt is over: the database has caught up, or has been accepted");
    *halt = cause;
}

static void become_active(Worker *worker, const EpochTask *task)
{
    memcpy(worker->queue_id, task->queue_id, sizeof worker->queue_id);
    worker->write_failures.count = 0;
    life_move(&worker->life, LIFE_ACTIVE);
    worker_note_clock(worker, &task->check);
    bookmarks_start_epoch(&worker->bookmarks, task->epoch);
    worker_store_mark(worker);
}

static void on_done(Task *base, const Failure *failure)
{
    Takeover *takeover = base->owner;
    Worker *worker = takeover->worker;
    const EpochTask *task = &takeover->epoch_task;
    bool is_raising = task->action == EPOCH_RAISE_IF_SOUND && worker->life == LIFE_RAISING_EPOCH;
    if (failure && is_raising) {
        worker_note_failed_write(worker);
        takeover->raise_after_ms =
            uv_now(worker->loop) + clock_backoff_ms(worker->write_failures.count);
    }
    if (failure)
        return;
    note_halt(worker, &task->check);
    worker->met_later_schema |= mark_check_standing(&task->check) == STANDING_LATER_SCHEMA;
    if (is_raising && task->epoch)
        become_active(worker, task);
    else if (is_raising)
        worker_leave_lease(worker);
}

/* The mark was read from Redis before this, so a sound database cannot be behind it. */
static void start(Takeover *takeover, EpochAction action)
{
    Worker *worker = takeover->worker;
    const QueueState *queue = queue_state(worker->queue);
    EpochTask *task = &takeover->epoch_task;
    memcpy(takeover->queue_id, queue->id, sizeof takeover->queue_id);
    epoch_task_init(task, action, takeover->queue_id, mark_parse(queue->mark));
    task->task.done = on_done;
    task->task.owner = takeover;
    task->task.counts_as_idle = action == EPOCH_ONLY_CHECK;
    takeover->check_after_ms = uv_now(worker->loop) + CHECK_EVERY_MS;
    database_submit(worker->database, &task->task);
}

void takeover_advance(Takeover *takeover)
{
    Worker *worker = takeover->worker;
    uint64_t now_ms = uv_now(worker->loop);
    if (database_task_count(worker->database) || !database_idle_connections(worker->database))
        return;
    if (worker->life == LIFE_RAISING_EPOCH) {
        if (now_ms >= takeover->raise_after_ms)
            start(takeover, EPOCH_RAISE_IF_SOUND);
    } else if (now_ms >= takeover->check_after_ms &&
               (queue_state(worker->queue)->holder[0] || worker->metrics.halt.text[0])) {
        start(takeover, EPOCH_ONLY_CHECK);
    }
}
