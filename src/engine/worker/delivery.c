#include "worker/delivery.h"

#define POLL_MS 250
#define RETRY_MS 1000

/* Schedules the next read of the table: after `least_ms` if this daemon has written entries to it,
 * and otherwise after `most_ms`. */
static void rest(Delivery *delivery, uint64_t least_ms, uint64_t most_ms)
{
    uint64_t now_ms = uv_now(delivery->worker->loop);
    delivery->state = DELIVERY_IDLE;
    delivery->earliest_read_ms = now_ms + least_ms;
    delivery->latest_read_ms = now_ms + most_ms;
}

static void on_page_read(Task *task, const Failure *failure)
{
    Delivery *delivery = task->owner;
    Worker *worker = delivery->worker;
    if (failure) {
        rest(delivery, RETRY_MS, RETRY_MS);
    } else if (!delivery->page->keys.count) {
        rest(delivery, 0, POLL_MS);
        if (!delivery->polls)
            delivery->latest_read_ms = UINT64_MAX;
    } else if (worker->life == LIFE_ACTIVE && worker_holds_lease(worker)) {
        queue_append(worker->queue, delivery->stream, delivery->page->entries,
                     delivery->most_entries);
        delivery->state = DELIVERY_SENDING;
    } else {
        rest(delivery, 0, 0);
    }
}

static void follow_append(Delivery *delivery)
{
    Worker *worker = delivery->worker;
    Page *page = delivery->page;
    AppendState state = queue_state(worker->queue)->appends[delivery->stream];
    if (state == APPEND_SENDING)
        return;
    page->is_delivered = state == APPEND_DONE;
    if (!page->is_delivered) {
        rest(delivery, RETRY_MS, RETRY_MS);
        return;
    }
    worker->metrics.delivered[delivery->stream] += page->entries.count;
    uint64_t pause_ms = page->is_full ? 0 : delivery->gather_ms;
    rest(delivery, pause_ms, pause_ms);
}

static bool is_read_due(const Delivery *delivery)
{
    const Worker *worker = delivery->worker;
    uint64_t now_ms = uv_now(worker->loop);
    if (worker->life == LIFE_FINISHING) /* Only deletes the page that Redis has, at once. */
        return delivery->page->is_delivered &&
               now_ms + delivery->gather_ms >= delivery->earliest_read_ms;
    return now_ms >= (worker->has_written[delivery->stream] ? delivery->earliest_read_ms
                                                            : delivery->latest_read_ms);
}

void delivery_advance(Delivery *delivery)
{
    Worker *worker = delivery->worker;
    if (delivery->state == DELIVERY_SENDING)
        follow_append(delivery);
    if (delivery->state != DELIVERY_IDLE || !is_read_due(delivery) ||
        !database_idle_connections(worker->database))
        return;
    delivery->state = DELIVERY_READING;
    worker->has_written[delivery->stream] = false;
    page_rewind(delivery->page);
    delivery->page->task.done = on_page_read;
    delivery->page->task.owner = delivery;
    database_submit(worker->database, &delivery->page->task);
}

void delivery_forget(Delivery *delivery)
{
    page_drop(delivery->page);
    rest(delivery, 0, 0);
}
