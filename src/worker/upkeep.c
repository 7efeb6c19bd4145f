#include "worker/upkeep.h"

#define POLL_MS 250
#define RETRY_MS 1000

static void on_due(void *owner, const char *event)
{
    lines_mark_due(&((Upkeep *)owner)->shop->lines, event);
}

static void on_swept(Task *task, const Failure *failure)
{
    Upkeep *upkeep = task->owner;
    /* Soon, but not at once: the events that it found are still due until their batch has run. */
    bool has_more = upkeep->sweep.prunes || upkeep->sweep.due_count == SWEEP_EVENTS;
    uint64_t pause_ms = has_more ? POLL_MS / 10 : POLL_MS;
    upkeep->shop->running_tasks--;
    upkeep->next_sweep_ms = uv_now(upkeep->shop->loop) + (failure ? RETRY_MS : pause_ms);
}

static void start_sweep(Upkeep *upkeep)
{
    sweep_init(&upkeep->sweep, on_due);
    upkeep->sweep.task.done = on_swept;
    upkeep->sweep.task.owner = upkeep;
    upkeep->next_sweep_ms = UINT64_MAX;
    shop_run(upkeep->shop, &upkeep->sweep.task);
}

static void rest(Upkeep *upkeep, uint64_t pause_ms)
{
    upkeep->post = POST_IDLE;
    upkeep->next_post_ms = uv_now(upkeep->shop->loop) + pause_ms;
}

static void on_page_read(Task *task, const Failure *failure)
{
    Upkeep *upkeep = task->owner;
    Shop *shop = upkeep->shop;
    shop->running_tasks--;
    rest(upkeep, failure ? RETRY_MS : POLL_MS);
    if (failure || !upkeep->outbox.notices.count || upkeep->is_finishing || !shop_is_in_term(shop))
        return;
    queue_notify(shop->queue, upkeep->outbox.notices);
    upkeep->post = POST_SENDING;
}

static void note_delivery(Upkeep *upkeep)
{
    Shop *shop = upkeep->shop;
    NoticesState state = queue_state(shop->queue)->notices;
    if (state == NOTICES_SENDING)
        return;
    upkeep->outbox.is_delivered = state == NOTICES_DELIVERED;
    if (upkeep->outbox.is_delivered)
        shop->metrics.notices += upkeep->outbox.notices.count;
    rest(upkeep, upkeep->outbox.is_delivered ? 0 : RETRY_MS);
}

static bool is_post_due(const Upkeep *upkeep, uint64_t now_ms)
{
    if (upkeep->post != POST_IDLE || (upkeep->is_finishing && !upkeep->outbox.is_delivered))
        return false;
    bool is_retry = upkeep->outbox.notices.count > 0;
    return now_ms >= upkeep->next_post_ms || (upkeep->shop->has_new_notices && !is_retry);
}

void upkeep_step(Upkeep *upkeep, bool is_finishing)
{
    Shop *shop = upkeep->shop;
    uint64_t now_ms = uv_now(shop->loop);
    upkeep->is_finishing = is_finishing;
    if (upkeep->post == POST_SENDING)
        note_delivery(upkeep);
    if (is_post_due(upkeep, now_ms) && database_idle_count(shop->database)) {
        upkeep->post = POST_READING;
        shop->has_new_notices = false;
        outbox_rewind(&upkeep->outbox);
        shop_run(shop, &upkeep->outbox.task);
    }
    if (!is_finishing && now_ms >= upkeep->next_sweep_ms && database_idle_count(shop->database))
        start_sweep(upkeep);
}

bool upkeep_awaits_redis(const Upkeep *upkeep)
{
    return upkeep->post == POST_SENDING;
}

void upkeep_init(Upkeep *upkeep, Shop *shop)
{
    *upkeep = (Upkeep){.shop = shop};
    outbox_init(&upkeep->outbox, shop->config->redis.prefix);
    upkeep->outbox.task.done = on_page_read;
    upkeep->outbox.task.owner = upkeep;
}

void upkeep_forget(Upkeep *upkeep)
{
    outbox_drop_page(&upkeep->outbox);
    upkeep->post = POST_IDLE;
}
