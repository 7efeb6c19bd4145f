#include "worker/health.h"

#include <inttypes.h>

#include "base/log.h"

/* Longer than a request waits behind a lock before it is told `busy`. */
#define STALLED_MS 15000

static Role role_of(const WorkerContext *context)
{
    if (life_is_ending(context->life))
        return ROLE_STOPPING;
    if (context_holds_lease(context))
        return ROLE_ACTIVE;
    bool could_take_over = pool_open_count(context->pool) > 0;
    return queue_state(context->queue)->holder[0] && could_take_over ? ROLE_STANDBY : ROLE_WAITING;
}

/* While a server is failing the role comes and goes with each retry, which is no news. */
static void log_role(Health *health, const WorkerContext *context)
{
    const Metrics *metrics = &context->metrics;
    const QueueState *queue = queue_state(context->queue);
    bool is_steady = metrics->redis_up && metrics->database_up;
    if (metrics->role == health->logged_role || (metrics->role != ROLE_WAITING && !is_steady))
        return;
    health->logged_role = metrics->role;
    if (metrics->role == ROLE_STANDBY)
        log_info("standby: %s holds the lease", queue->holder);
    else if (metrics->role == ROLE_ACTIVE && queue->recovered)
        log_info("active: deciding the requests of \"%s\", first the %" PRId64
                 " that were in flight",
                 context->config->redis.prefix, queue->recovered);
    else if (metrics->role == ROLE_ACTIVE)
        log_info("active: deciding the requests of \"%s\"", context->config->redis.prefix);
}

static void note_refusal(Problem *refusal, const char *cause)
{
    if (cause)
        problem_set(refusal, "%s", cause);
    else
        refusal->text[0] = '\0';
}

bool health_update(Health *health, WorkerContext *context)
{
    Metrics *metrics = &context->metrics;
    const QueueState *queue = queue_state(context->queue);
    uint64_t now_ms = uv_now(context->loop);
    Role old_role = metrics->role;

    metrics->role = role_of(context);
    metrics->redis_up = queue_is_up(context->queue);
    metrics->database_up = pool_is_up(context->pool);
    note_refusal(&metrics->redis_refusal, queue_refusal(context->queue));
    note_refusal(&metrics->database_refusal, pool_refusal(context->pool));
    metrics->rejected = queue_rejected_count(context->queue);
    metrics->backlog = queue->backlog;
    metrics->in_flight =
        (int64_t)(context->scheduler.job_count + queue_unacknowledged_count(context->queue));
    metrics->connections_open = pool_open_count(context->pool);
    metrics->connections_busy = metrics->connections_open - pool_idle_count(context->pool);

    if (metrics->role != ROLE_ACTIVE || (!metrics->in_flight && !metrics->backlog))
        health->idle_ms = now_ms;
    metrics->stalled = now_ms - MAX_OF(health->idle_ms, context->progress_ms) > STALLED_MS;
    log_role(health, context);
    return metrics->role != old_role;
}
