#include "worker/health.h"

#include <inttypes.h>

#include "base/log.h"

/* Longer than a request waits behind a lock before it is told `busy`. */
#define STALLED_MS 15000

static Role role_of(const Worker *worker)
{
    if (life_is_ending(worker->life))
        return ROLE_STOPPING;
    if (worker_holds_lease(worker) && queue_state(worker->queue)->has_claimed)
        return ROLE_ACTIVE;
    if (worker->metrics.halt.text[0])
        return ROLE_HALTED;
    bool could_take_over = database_open_connections(worker->database) > 0;
    return queue_state(worker->queue)->holder[0] && could_take_over ? ROLE_STANDBY : ROLE_WAITING;
}

/* While a server is failing, the role changes with each retry. Those changes are not logged. */
static void log_role(Health *health, const Worker *worker)
{
    const Metrics *metrics = &worker->metrics;
    const QueueState *queue = queue_state(worker->queue);
    bool is_steady = metrics->redis_up && metrics->database_up;
    if (metrics->role == health->logged_role || (metrics->role != ROLE_WAITING && !is_steady))
        return;
    health->logged_role = metrics->role;
    if (metrics->role == ROLE_STANDBY)
        log_info("standby: %s holds the lease", queue->holder);
    else if (metrics->role == ROLE_ACTIVE && queue->recovered)
        log_info("active: deciding the requests of \"%s\", first the %" PRId64
                 " that were in flight",
                 worker->config->redis.prefix, queue->recovered);
    else if (metrics->role == ROLE_ACTIVE)
        log_info("active: deciding the requests of \"%s\"", worker->config->redis.prefix);
}

static void note_refusal(Problem *refusal, const char *cause)
{
    if (cause)
        problem_set(refusal, "%s", cause);
    else
        refusal->text[0] = '\0';
}

bool health_update(Health *health, Worker *worker)
{
    Metrics *metrics = &worker->metrics;
    const QueueState *queue = queue_state(worker->queue);
    uint64_t now_ms = uv_now(worker->loop);
    Role old_role = metrics->role;

    metrics->role = role_of(worker);
    metrics->redis_up = queue_is_up(worker->queue);
    metrics->database_up = database_is_up(worker->database);
    note_refusal(&metrics->redis_refusal, queue_refusal(worker->queue));
    note_refusal(&metrics->database_refusal, database_refusal(worker->database));
    metrics->rejected = queue_rejected_count(worker->queue);
    metrics->backlog = queue->backlog;
    metrics->in_flight =
        (int64_t)(worker->scheduler.job_count + queue_unacknowledged_count(worker->queue));
    metrics->connections_open = database_open_connections(worker->database);
    metrics->connections_busy =
        metrics->connections_open - database_idle_connections(worker->database);

    if (metrics->role != ROLE_ACTIVE || (!metrics->in_flight && !metrics->backlog))
        health->idle_ms = now_ms;
    metrics->stalled = now_ms - MAX_OF(health->idle_ms, worker->progress_ms) > STALLED_MS;
    log_role(health, worker);
    return metrics->role != old_role;
}
