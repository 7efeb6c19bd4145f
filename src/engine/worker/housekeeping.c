#include "worker/housekeeping.h"

#include "base/log.h"
#include "store/feed.h"

#define SWEEP_MS 250
#define RETRY_MS 1000
#define SIZE_CHECK_MS 60000

/* The pause after a sweep that left work over. Without one, the next sweep would find the same
 * events, which stay due until their batch has run. */
#define FURTHER_SWEEP_MS 25

/* While this many due events wait for a transaction, the rest stay in the database. */
#define MOST_WAITING_DUE_EVENTS 4000

/* Each page costs a commit, which a trickle of changes should share. */
#define FEED_GATHER_MS 25

static void on_due(void *owner, const char *event)
{
    scheduler_mark_due(&((Housekeeping *)owner)->worker->scheduler, event);
}

static void on_swept(Task *task, const Failure *failure)
{
    Housekeeping *housekeeping = task->owner;
    uint64_t pause_ms = sweep_has_more(&housekeeping->sweep) ? FURTHER_SWEEP_MS : SWEEP_MS;
    housekeeping->next_sweep_ms =
        uv_now(housekeeping->worker->loop) + (failure ? RETRY_MS : pause_ms);
    housekeeping->has_rows_to_purge |= housekeeping->sweep.found_deleted_event;
    if (failure)
        return;
    worker_note_clock(housekeeping->worker, &housekeeping->sweep.check);
    worker_heed_check(housekeeping->worker, &housekeeping->sweep.check);
}

static void on_purged(Task *task, const Failure *failure)
{
    Housekeeping *housekeeping = task->owner;
    housekeeping->has_rows_to_purge = housekeeping->purge.event_id != 0;
    housekeeping->next_purge_ms = uv_now(housekeeping->worker->loop) + (failure ? RETRY_MS : 0);
}

static void on_size_checked(Task *task, const Failure *failure)
{
    (void)failure;
    Housekeeping *housekeeping = task->owner;
    if (!housekeeping->size_check.has_warned)
        housekeeping->next_size_check_ms = uv_now(housekeeping->worker->loop) + SIZE_CHECK_MS;
}

static bool can_start(const Housekeeping *housekeeping, uint64_t due_ms)
{
    return uv_now(housekeeping->worker->loop) >= due_ms &&
           database_idle_connections(housekeeping->worker->database);
}

static void start(Housekeeping *housekeeping, Task *task, void (*done)(Task *, const Failure *),
                  uint64_t *due_ms)
{
    task->done = done;
    task->owner = housekeeping;
    *due_ms = UINT64_MAX;
    database_submit(housekeeping->worker->database, task);
}

void housekeeping_advance(Housekeeping *housekeeping)
{
    Worker *worker = housekeeping->worker;
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        delivery_advance(&housekeeping->deliveries[stream]);
    /* No housekeeping runs while requests are suspected of crashing the daemon, because a crash in
     * it would be put down to the request. */
    if (worker->life != LIFE_ACTIVE || queue_state(worker->queue)->suspects)
        return;
    /* An event that fell due after this would be found in vain, since its holds may not end yet. */
    int64_t until_ms = worker_earliest_unplaced_push_ms(worker);
    if (until_ms && worker->scheduler.due_count < MOST_WAITING_DUE_EVENTS &&
        can_start(housekeeping, housekeeping->next_sweep_ms)) {
        sweep_rewind(&housekeeping->sweep, until_ms);
        start(housekeeping, &housekeeping->sweep.task, on_swept, &housekeeping->next_sweep_ms);
    }
    if (housekeeping->has_rows_to_purge && can_start(housekeeping, housekeeping->next_purge_ms)) {
        purge_init(&housekeeping->purge);
        start(housekeeping, &housekeeping->purge.task, on_purged, &housekeeping->next_purge_ms);
    }
    if (can_start(housekeeping, housekeeping->next_size_check_ms)) {
        size_check_init(&housekeeping->size_check, log_warning);
        start(housekeeping, &housekeeping->size_check.task, on_size_checked,
              &housekeeping->next_size_check_ms);
    }
}

bool housekeeping_awaits_redis(const Housekeeping *housekeeping)
{
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        if (housekeeping->deliveries[stream].state == DELIVERY_SENDING)
            return true;
    return false;
}

void housekeeping_init(Housekeeping *housekeeping, Worker *worker)
{
    const Config *config = worker->config;
    *housekeeping = (Housekeeping){.worker = worker};
    sweep_init(&housekeeping->sweep, worker->queue_id, &worker->bookmarks.mark, on_due);
    outbox_init(&housekeeping->outbox, config->redis.prefix);
    feed_init(&housekeeping->feed, config->redis.prefix);
    housekeeping->deliveries[STREAM_NOTICES] =
        (Delivery){worker, &housekeeping->outbox.page, STREAM_NOTICES, .polls = true};
    /* With the feed off, it still delivers what was committed while it was on. */
    housekeeping->deliveries[STREAM_CHANGES] = (Delivery){.worker = worker,
                                                          .page = &housekeeping->feed,
                                                          .stream = STREAM_CHANGES,
                                                          .most_entries = config->feed.max_entries,
                                                          .gather_ms = FEED_GATHER_MS,
                                                          .polls = config->feed.enabled};
}

void housekeeping_forget(Housekeeping *housekeeping)
{
    for (Stream stream = 0; stream < STREAM_COUNT; stream++)
        delivery_forget(&housekeeping->deliveries[stream]);
}
