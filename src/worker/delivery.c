#include "worker/delivery.h"

#define POLL_MS 250
#define RETRY_MS 1000

/* The next read comes after `least_ms` if this daemon has written entries, or else `most_ms`. */
static void rest(Delivery *delivery, uint64_t least_ms, uint64_t most_ms)
{
    uint64_t now_ms = uv_now(delivery->context->loop);
    delivery->state = DELIVERY_IDLE;
    delivery->earliest_read_ms = now_ms + least_ms;
    delivery->latest_read_ms = now_ms + most_ms;
}

static void on_page_read(Task *task, const Failure *failure)
{
    Delivery *delivery = task->owner;
    WorkerContext *context = delivery->context;
    if (failure) {
        rest(delivery, RETRY_MS, RETRY_MS);
    } else if (!delivery->page->keys.count) {
        rest(delivery, 0, POLL_MS);
        if (!delivery->polls)
            delivery->latest_read_ms = UINT64_MAX;
    } else if (context->life == LIFE_ACTIVE && context_holds_lease(context)) {
        queue_append(context->queue, delivery->stream, delivery->page->entries,
                     delivery->most_entries);
        delivery->state = DELIVERY_SENDING;
    } else {
        rest(delivery, 0, 0);
    }
}

static void follow_append(Delivery *delivery)
{
    WorkerContext *context = delivery->context;
    Page *page = delivery->page;
    AppendState state = queue_state(context->queue)->appends[delivery->stream];
    if (state == APPEND_SENDING)
        return;
    page->is_delivered = state == APPEND_DONE;
    if (!page->is_delivered) {
        rest(delivery, RETRY_MS, RETRY_MS);
        return;
    }
    context->metrics.delivered[delivery->stream] += page->entries.count;
    uint64_t pause_ms = page->is_full ? 0 : delivery->gather_ms;
    rest(delivery, pause_ms, pause_ms);
}

static bool is_read_due(const Delivery *delivery)
{
    const WorkerContext *context = delivery->context;
    uint64_t now_ms = uv_now(context->loop);
    if (context->life == LIFE_FINISHING) /* It skips the gathering, and retries nothing. */
        return delivery->page->is_delivered &&
               now_ms + delivery->gather_ms >= delivery->earliest_read_ms;
    return now_ms >= (context->has_written[delivery->stream] ? delivery->earliest_read_ms
                                                             : delivery->latest_read_ms);
}

void delivery_step(Delivery *delivery)
{
    WorkerContext *context = delivery->context;
    if (delivery->state == DELIVERY_SENDING)
        follow_append(delivery);
    if (delivery->state != DELIVERY_IDLE || !is_read_due(delivery) ||
        !pool_idle_count(context->pool))
        return;
    delivery->state = DELIVERY_READING;
    context->has_written[delivery->stream] = false;
    page_rewind(delivery->page);
    delivery->page->task.done = on_page_read;
    delivery->page->task.owner = delivery;
    pool_run(context->pool, &delivery->page->task);
}

void delivery_forget(Delivery *delivery)
{
    page_drop(delivery->page);
    rest(delivery, 0, 0);
}
