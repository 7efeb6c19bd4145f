#include "worker/health.h"

#include <inttypes.h>

#include "base/log.h"

/* Longer than a request waits behind a lock before it is told `busy`. */
#define STALLED_MS 15000

static Role role_of(const Shop *shop, bool is_stopping)
{
    if (is_stopping)
        return ROLE_STOPPING;
    if (shop_is_in_term(shop) && shop->epoch)
        return ROLE_ACTIVE;
    bool could_take_over = database_open_count(shop->database) > 0;
    return queue_state(shop->queue)->holder[0] && could_take_over ? ROLE_STANDBY : ROLE_WAITING;
}

/* While a server is failing the role comes and goes with each retry, which is no news. */
static void log_role(Health *health, const Shop *shop)
{
    const Metrics *metrics = &shop->metrics;
    const QueueState *queue = queue_state(shop->queue);
    bool is_steady = metrics->redis_up && metrics->database_up;
    if (metrics->role == health->logged_role || (metrics->role != ROLE_WAITING && !is_steady))
        return;
    health->logged_role = metrics->role;
    if (metrics->role == ROLE_STANDBY)
        log_info("standby: %s holds the lease", queue->holder);
    else if (metrics->role == ROLE_ACTIVE && queue->recovered)
        log_info("active: deciding the requests of \"%s\", first the %" PRId64
                 " that were in flight",
                 shop->config->redis.prefix, queue->recovered);
    else if (metrics->role == ROLE_ACTIVE)
        log_info("active: deciding the requests of \"%s\"", shop->config->redis.prefix);
}

bool health_update(Health *health, Shop *shop, bool is_stopping)
{
    Metrics *metrics = &shop->metrics;
    const QueueState *queue = queue_state(shop->queue);
    uint64_t now_ms = uv_now(shop->loop);
    Role old_role = metrics->role;

    metrics->role = role_of(shop, is_stopping);
    metrics->redis_up = queue_is_up(shop->queue);
    metrics->database_up = database_is_up(shop->database);
    metrics->rejected = queue->rejected_count;
    metrics->backlog = queue->backlog;
    metrics->in_flight = (int64_t)(shop->lines.job_count + queue->unacknowledged_count);
    metrics->connections_open = database_open_count(shop->database);
    metrics->connections_busy = metrics->connections_open - database_idle_count(shop->database);

    if (metrics->role != ROLE_ACTIVE || (!metrics->in_flight && !metrics->backlog))
        health->idle_ms = now_ms;
    metrics->stalled = now_ms - MAX_OF(health->idle_ms, shop->answered_ms) > STALLED_MS;
    log_role(health, shop);
    return metrics->role != old_role;
}
