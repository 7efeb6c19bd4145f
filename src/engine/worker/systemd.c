#include "worker/systemd.h"

#include <stdlib.h>
#include <systemd/sd-daemon.h>

#include "base/memory.h"

#define LONGEST_TICK_MS 1000

/* The machine's boot waits for a start, so a start does not wait for its servers for ever. */
#define LONGEST_START_MS 30000

struct Systemd {
    const Metrics *metrics;
    uv_timer_t timer;
    bool has_watchdog;
    bool ready;
    uint64_t start_ends_ms;
    const char *status; /* The last that was sent. */
};

static const char *status_text(const Metrics *metrics)
{
    if (metrics->role == ROLE_STOPPING)
        return "Stopping";
    if (!metrics->redis_up)
        return metrics->database_up ? "Waiting for Redis" : "Waiting for Redis and the database";
    if (!metrics->database_up)
        return "Waiting for the database";
    if (metrics->role == ROLE_HALTED)
        return "Halted: the database has gone back, or is another one. See \"headcount status\"";
    if (metrics->role == ROLE_WAITING)
        return "Waiting for the lease";
    if (metrics->role == ROLE_STANDBY)
        return "Standing by: another daemon holds the lease";
    return metrics->stalled ? "Active, but work is not moving" : "Active: deciding requests";
}

void systemd_update(Systemd *systemd)
{
    Role role = systemd->metrics->role;
    const char *status = status_text(systemd->metrics);
    bool is_late = uv_now(systemd->timer.loop) >= systemd->start_ends_ms;
    bool became_ready =
        !systemd->ready && role != ROLE_STOPPING && (role != ROLE_WAITING || is_late);
    if (status == systemd->status && !became_ready)
        return;
    systemd->status = status;
    systemd->ready |= became_ready;
    sd_notifyf(0, "%s%sSTATUS=%s", became_ready ? "READY=1\n" : "",
               role == ROLE_STOPPING ? "STOPPING=1\n" : "", status);
}

/* The watchdog is fed during an outage too: a restart would not bring a server back. */
static void on_tick(uv_timer_t *timer)
{
    Systemd *systemd = timer->data;
    systemd_update(systemd);
    if (systemd->has_watchdog)
        sd_notify(0, "WATCHDOG=1");
}

Systemd *systemd_start(uv_loop_t *loop, const Metrics *metrics)
{
    Systemd *systemd = memory_zeroed(sizeof *systemd);
    systemd->metrics = metrics;
    systemd->start_ends_ms = uv_now(loop) + LONGEST_START_MS;
    uint64_t limit_us = 0;
    systemd->has_watchdog = sd_watchdog_enabled(0, &limit_us) > 0;
    uint64_t tick_ms = systemd->has_watchdog ? limit_us / 1000 / 3 : LONGEST_TICK_MS;

    uv_timer_init(loop, &systemd->timer);
    systemd->timer.data = systemd;
    uv_timer_start(&systemd->timer, on_tick, 0, MAX_OF(1, MIN_OF(tick_ms, LONGEST_TICK_MS)));
    return systemd;
}

static void on_closed(uv_handle_t *timer)
{
    free(timer->data);
}

void systemd_stop(Systemd *systemd)
{
    if (systemd)
        uv_close((uv_handle_t *)&systemd->timer, on_closed);
}
