#include "worker/upkeep.h"

#define POLL_MS 250
#define RETRY_MS 1000

static void on_due(void *owner, const char *event)
{
    scheduler_mark_due(&((Upkeep *)owner)->context->scheduler, event);
}

static void on_swept(Task *task, const Failure *failure)
{
    Upkeep *upkeep = task->owner;
    /* Soon, but not at once: the events that it found are still due until their batch has run. */
    bool has_more = upkeep->sweep.prunes || upkeep->sweep.due_count == SWEEP_EVENTS;
    uint64_t pause_ms = has_more ? POLL_MS / 10 : POLL_MS;
    upkeep->context->running_tasks--;
    upkeep->next_sweep_ms = uv_now(upkeep->context->loop) + (failure ? RETRY_MS : pause_ms);
}

static void start_sweep(Upkeep *upkeep)
{
    sweep_init(&upkeep->sweep, on_due);
    upkeep->sweep.task.done = on_swept;
    upkeep->sweep.task.owner = upkeep;
    upkeep->next_sweep_ms = UINT64_MAX;
    context_run(upkeep->context, &upkeep->sweep.task);
}

static void rest(Upkeep *upkeep, uint64_t pause_ms)
{
    upkeep->post = POST_IDLE;
    upkeep->next_post_ms = uv_now(upkeep->context->loop) + pause_ms;
}

static void on_page_read(Task *task, const Failure *failure)
{
    Upkeep *upkeep = task->owner;
    WorkerContext *context = upkeep->context;
    context->running_tasks--;
    rest(upkeep, failure ? RETRY_MS : POLL_MS);
    if (failure || !upkeep->outbox.notices.count || upkeep->is_finishing ||
        !context_holds_lease(context))
        return;
    queue_notify(context->queue, upkeep->outbox.notices);
    upkeep->post = POST_SENDING;
}

static void note_delivery(Upkeep *upkeep)
{
    WorkerContext *context = upkeep->context;
    NoticesState state = queue_state(context->queue)->notices;
    if (state == NOTICES_SENDING)
        return;
    upkeep->outbox.is_delivered = state == NOTICES_DELIVERED;
    if (upkeep->outbox.is_delivered)
        context->metrics.notices += upkeep->outbox.notices.count;
    rest(upkeep, upkeep->outbox.is_delivered ? 0 : RETRY_MS);
}

static bool is_post_due(const Upkeep *upkeep, uint64_t now_ms)
{
    if (upkeep->post != POST_IDLE || (upkeep->is_finishing && !upkeep->outbox.is_delivered))
        return false;
    bool is_retry = upkeep->outbox.notices.count > 0;
    return now_ms >= upkeep->next_post_ms || (upkeep->context->has_new_notices && !is_retry);
}

void upkeep_step(Upkeep *upkeep, bool is_finishing)
{
    WorkerContext *context = upkeep->context;
    uint64_t now_ms = uv_now(context->loop);
    upkeep->is_finishing = is_finishing;
    if (upkeep->post == POST_SENDING)
        note_delivery(upkeep);
    if (is_post_due(upkeep, now_ms) && pool_idle_count(context->pool)) {
        upkeep->post = POST_READING;
        context->has_new_notices = false;
        outbox_rewind(&upkeep->outbox);
        context_run(context, &upkeep->outbox.task);
    }
    if (!is_finishing && now_ms >= upkeep->next_sweep_ms && pool_idle_count(context->pool))
        start_sweep(upkeep);
}

bool upkeep_awaits_redis(const Upkeep *upkeep)
{
    return upkeep->post == POST_SENDING;
}

void upkeep_init(Upkeep *upkeep, WorkerContext *context)
{
    *upkeep = (Upkeep){.context = context};
    outbox_init(&upkeep->outbox, context->config->redis.prefix);
    upkeep->outbox.task.done = on_page_read;
    upkeep->outbox.task.owner = upkeep;
}

void upkeep_forget(Upkeep *upkeep)
{
    outbox_drop_page(&upkeep->outbox);
    upkeep->post = POST_IDLE;
}
