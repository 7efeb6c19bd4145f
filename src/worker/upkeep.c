#include "worker/upkeep.h"

#include "base/log.h"
#include "store/feed.h"

#define SWEEP_MS 250
#define RETRY_MS 1000
#define SIZE_REVIEW_MS 60000

/* Soon, but not at once: the events that it found are still due until their batch has run. */
#define FURTHER_SWEEP_MS 25

/* While this many due events wait for a transaction, the rest stay in the database. */
#define MOST_WAITING_DUE_EVENTS 4000

/* Each page costs a commit, which a trickle of changes should share. */
#define FEED_GATHER_MS 25

static void on_due(void *owner, const char *event)
{
    scheduler_mark_due(&((Upkeep *)owner)->context->scheduler, event);
}

static void on_swept(Task *task, const Failure *failure)
{
    Upkeep *upkeep = task->owner;
    uint64_t pause_ms = sweep_has_more(&upkeep->sweep) ? FURTHER_SWEEP_MS : SWEEP_MS;
    upkeep->next_sweep_ms = uv_now(upkeep->context->loop) + (failure ? RETRY_MS : pause_ms);
    upkeep->has_rows_to_purge |= upkeep->sweep.found_deleted_event;
}

static void on_purged(Task *task, const Failure *failure)
{
    Upkeep *upkeep = task->owner;
    upkeep->has_rows_to_purge = upkeep->purge.event_id != 0;
    upkeep->next_purge_ms = uv_now(upkeep->context->loop) + (failure ? RETRY_MS : 0);
}

static void on_size_reviewed(Task *task, const Failure *failure)
{
    (void)failure;
    Upkeep *upkeep = task->owner;
    if (!upkeep->size_review.has_warned)
        upkeep->next_size_review_ms = uv_now(upkeep->context->loop) + SIZE_REVIEW_MS;
}

static bool can_start(const Upkeep *upkeep, uint64_t due_ms)
{
    return uv_now(upkeep->context->loop) >= due_ms && pool_idle_count(upkeep->context->pool);
}

static void start(Upkeep *upkeep, Task *task, void (*done)(Task *, const Failure *),
                  uint64_t *due_ms)
{
    task->done = done;
    task->owner = upkeep;
    *due_ms = UINT64_MAX;
    pool_run(upkeep->context->pool, task);
}

void upkeep_step(Upkeep *upkeep)
{
    WorkerContext *context = upkeep->context;
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        delivery_step(&upkeep->deliveries[stream]);
    /* If this work crashed the daemon, a suspect would get the blame. */
    if (context->life != LIFE_ACTIVE || queue_state(context->queue)->suspects)
        return;
    if (context->scheduler.due_count < MOST_WAITING_DUE_EVENTS &&
        can_start(upkeep, upkeep->next_sweep_ms)) {
        sweep_rewind(&upkeep->sweep);
        start(upkeep, &upkeep->sweep.task, on_swept, &upkeep->next_sweep_ms);
    }
    if (upkeep->has_rows_to_purge && can_start(upkeep, upkeep->next_purge_ms)) {
        purge_init(&upkeep->purge);
        start(upkeep, &upkeep->purge.task, on_purged, &upkeep->next_purge_ms);
    }
    if (can_start(upkeep, upkeep->next_size_review_ms)) {
        size_review_init(&upkeep->size_review, log_warning);
        start(upkeep, &upkeep->size_review.task, on_size_reviewed, &upkeep->next_size_review_ms);
    }
}

bool upkeep_awaits_redis(const Upkeep *upkeep)
{
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        if (upkeep->deliveries[stream].state == DELIVERY_SENDING)
            return true;
    return false;
}

void upkeep_init(Upkeep *upkeep, WorkerContext *context)
{
    const Config *config = context->config;
    *upkeep = (Upkeep){.context = context};
    sweep_init(&upkeep->sweep, on_due);
    outbox_init(&upkeep->outbox, config->redis.prefix);
    feed_init(&upkeep->feed, config->redis.prefix);
    upkeep->deliveries[STREAM_NOTICES] =
        (Delivery){context, &upkeep->outbox.page, STREAM_NOTICES, .polls = true};
    /* With the feed off, it still delivers what was committed while it was on. */
    upkeep->deliveries[STREAM_CHANGES] = (Delivery){.context = context,
                                                    .page = &upkeep->feed,
                                                    .stream = STREAM_CHANGES,
                                                    .most_entries = config->feed.max_entries,
                                                    .gather_ms = FEED_GATHER_MS,
                                                    .polls = config->feed.enabled};
}

void upkeep_forget(Upkeep *upkeep)
{
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        delivery_forget(&upkeep->deliveries[stream]);
}
