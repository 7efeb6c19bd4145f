/* Callbacks only record what happened. Before the loop sleeps, on_loop_turn() looks at how things
 * stand and does what is due.
 *
 * There is one way to recover, whether from a start, a failure of Redis or a lost lease: let the
 * open transactions end, forget all that is in memory, take the lease (which puts what was in
 * flight back at the front of the queue), check the database against the mark, raise the epoch, and
 * claim. Remembered requests make deciding them again harmless. */
#include "worker/daemon.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "worker/busy.h"
#include "worker/dispatch.h"
#include "worker/health.h"
#include "worker/housekeeping.h"
#include "worker/intake.h"
#include "worker/metrics_http.h"
#include "worker/systemd.h"
#include "worker/takeover.h"

#define TICK_MS 50

/* A daemon that has been this long without a database, or with one that fails its writes, gives up
 * the lease. It then waits a moment before trying again, so that a standby can take the lease. */
#define RESIGN_AFTER_MS 5000
#define RESIGN_AFTER_FAILURES 3
#define RESIGNED_MS 1000

typedef struct {
    Worker worker;
    Takeover takeover;
    Dispatcher dispatcher;
    Housekeeping housekeeping;
    Health health;
    Systemd *systemd;
    MetricsServer *metrics_server;
    uv_prepare_t before_sleep;
    uv_timer_t tick;
    uv_signal_t signals[3];

    uint64_t had_database_ms;
    uint64_t lease_after_ms;
    bool gave_up;
} Daemon;

static void take_up_lease(Daemon *daemon)
{
    Worker *worker = &daemon->worker;
    const QueueState *queue = queue_state(worker->queue);
    life_move(&worker->life, LIFE_RAISING_EPOCH);
    worker->write_failures.count = 0;
    worker->metrics.recoveries += queue->recovered > 0;
    if (queue->recovered)
        retries_expect_repeats(&daemon->dispatcher.retries);
}

static void forget_work(Daemon *daemon)
{
    scheduler_clear(&daemon->worker.scheduler);
    batch_messages_clear(&daemon->worker.batch_messages);
    housekeeping_forget(&daemon->housekeeping);
}

static bool writes_keep_failing(const WriteFailures *failures)
{
    return failures->count >= RESIGN_AFTER_FAILURES &&
           failures->last_ms - failures->first_ms >= RESIGN_AFTER_MS;
}

static void resign_if_useless(Daemon *daemon)
{
    Worker *worker = &daemon->worker;
    uint64_t now_ms = uv_now(worker->loop);
    if (writes_keep_failing(&worker->write_failures)) {
        log_warning("database: writes keep failing, so the lease is freed for a standby to try");
        daemon->lease_after_ms = now_ms + RESIGNED_MS;
        worker_leave_lease(worker);
    } else if (now_ms - daemon->had_database_ms >= RESIGN_AFTER_MS) {
        worker_leave_lease(worker);
    }
}

/* Whether the worker has no lease and no database task, so that nothing refers to its jobs. */
static bool has_let_go(const Worker *worker)
{
    return !queue_state(worker->queue)->lease_number && !database_task_count(worker->database);
}

static void follow_lease(Daemon *daemon)
{
    Worker *worker = &daemon->worker;
    bool has_lease = queue_state(worker->queue)->lease_number;
    switch (worker->life) {
    case LIFE_STANDBY:
        if (has_lease)
            take_up_lease(daemon);
        break;
    case LIFE_RAISING_EPOCH:
    case LIFE_ACTIVE:
    case LIFE_FINISHING:
        if (!has_lease)
            worker_leave_lease(worker);
        else if (worker->life != LIFE_FINISHING)
            resign_if_useless(daemon);
        break;
    case LIFE_LEAVING:
        if (has_let_go(worker)) {
            forget_work(daemon);
            life_move(&worker->life, LIFE_STANDBY);
        }
        break;
    case LIFE_STOPPING:
        break;
    }
}

static void work(Daemon *daemon)
{
    Worker *worker = &daemon->worker;
    if (worker->life == LIFE_STANDBY || worker->life == LIFE_RAISING_EPOCH) {
        takeover_advance(&daemon->takeover);
    } else if (worker->life == LIFE_ACTIVE) {
        housekeeping_advance(&daemon->housekeeping);
        dispatch_advance(&daemon->dispatcher);
    } else if (worker->life == LIFE_FINISHING) {
        housekeeping_advance(&daemon->housekeeping);
        if (!database_task_count(worker->database) &&
            !housekeeping_awaits_redis(&daemon->housekeeping))
            worker_leave_lease(worker);
    }
}

static bool wants_lease(const Daemon *daemon)
{
    const Worker *worker = &daemon->worker;
    if (worker->life == LIFE_STANDBY)
        return database_open_connections(worker->database) &&
               uv_now(worker->loop) >= daemon->lease_after_ms;
    return worker->life != LIFE_LEAVING && worker->life != LIFE_STOPPING;
}

static size_t room_left(size_t window, size_t used)
{
    return used < window ? window - used : 0;
}

static QueueDemand demand_of(const Daemon *daemon)
{
    const Worker *worker = &daemon->worker;
    const Scheduler *scheduler = &worker->scheduler;
    QueueDemand demand = {.lease = wants_lease(daemon), .halt = worker->metrics.halt.text};
    if (worker->life != LIFE_ACTIVE)
        return demand;
    size_t jobs = scheduler->job_count + queue_unacknowledged_count(worker->queue);
    size_t bytes = scheduler->job_bytes + worker->batch_messages.held_bytes +
                   queue_unacknowledged_bytes(worker->queue);
    demand.is_idle = !scheduler->job_count;
    demand.claim_requests = room_left(WINDOW_JOBS, jobs);
    demand.claim_bytes = room_left(WINDOW_BYTES, bytes);
    return demand;
}

static void start_stopping(Worker *worker)
{
    life_move(&worker->life, worker->life == LIFE_ACTIVE ? LIFE_FINISHING : LIFE_STOPPING);
}

static void give_up_if_fatal(Daemon *daemon)
{
    Worker *worker = &daemon->worker;
    const char *database_cause =
        worker->met_later_schema
            ? "a later release has begun to migrate the schema: upgrade headcount"
            : database_fatal_error(worker->database);
    const char *cause = database_cause ? database_cause : queue_fatal_error(worker->queue);
    if (!cause || life_is_ending(worker->life))
        return;
    log_error("%s: %s", database_cause ? "database" : "redis", cause);
    daemon->gave_up = true;
    start_stopping(worker);
}

static void close_all(Daemon *daemon)
{
    forget_work(daemon);
    queue_stop(daemon->worker.queue);
    database_stop(daemon->worker.database);
    metrics_server_stop(daemon->metrics_server);
    systemd_stop(daemon->systemd);
    uv_close((uv_handle_t *)&daemon->before_sleep, NULL);
    uv_close((uv_handle_t *)&daemon->tick, NULL);
}

/* Only wakes the loop, so that on_loop_turn() sees its deadlines. */
static void on_tick(uv_timer_t *tick)
{
    (void)tick;
}

static void on_loop_turn(uv_prepare_t *before_sleep)
{
    Daemon *daemon = before_sleep->data;
    Worker *worker = &daemon->worker;
    if (database_open_connections(worker->database))
        daemon->had_database_ms = uv_now(worker->loop);
    give_up_if_fatal(daemon);
    follow_lease(daemon);
    chains_advance(&daemon->dispatcher.chains);
    work(daemon);
    queue_advance(worker->queue, demand_of(daemon));
    database_advance(worker->database);
    uint64_t gathering_ms = dispatch_gathering_ms(&daemon->dispatcher);
    if (gathering_ms)
        uv_timer_start(&daemon->tick, on_tick, MIN_OF(gathering_ms, TICK_MS), TICK_MS);

    if (health_update(&daemon->health, worker))
        systemd_update(daemon->systemd);
    if (worker->life == LIFE_STOPPING && has_let_go(worker) && queue_is_at_rest(worker->queue))
        close_all(daemon);
}

static void on_signal(uv_signal_t *signal, int number)
{
    Daemon *daemon = signal->data;
    if (number == SIGHUP) {
        log_info("ignoring SIGHUP: settings are read only at the start");
        return;
    }
    if (life_is_ending(daemon->worker.life)) {
        log_warning("stopping at once: what is in flight will be decided again");
        _exit(EXIT_FAILURE);
    }
    log_info("stopping: finishing open transactions");
    start_stopping(&daemon->worker);
}

static void start(Daemon *daemon)
{
    Worker *worker = &daemon->worker;
    daemon->takeover.worker = worker;
    dispatch_init(&daemon->dispatcher, worker);
    housekeeping_init(&daemon->housekeeping, worker);
    worker->queue = queue_start(worker->loop, &worker->config->redis, intake_message, worker);
    worker->database = database_start(worker->loop, &worker->config->database);
    daemon->systemd = systemd_start(worker->loop, &worker->metrics);

    uv_prepare_init(worker->loop, &daemon->before_sleep);
    daemon->before_sleep.data = daemon;
    uv_prepare_start(&daemon->before_sleep, on_loop_turn);
    uv_timer_init(worker->loop, &daemon->tick);
    uv_timer_start(&daemon->tick, on_tick, TICK_MS, TICK_MS);
}

/* The signal handles are closed last, so that a second signal still ends a daemon that is waiting
 * for a connection attempt to return. */
static void watch_signals(Daemon *daemon)
{
    static const int NUMBERS[COUNT_OF(daemon->signals)] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
        uv_signal_init(daemon->worker.loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, NUMBERS[i]);
        uv_unref((uv_handle_t *)&daemon->signals[i]);
    }
}

static bool start_metrics_server(Daemon *daemon)
{
    Worker *worker = &daemon->worker;
    const char *listen = worker->config->metrics.listen;
    Problem problem;
    if (listen)
        daemon->metrics_server =
            metrics_server_start(worker->loop, listen, &worker->metrics, &problem);
    if (listen && !daemon->metrics_server)
        log_error("%s", problem.text);
    return !listen || daemon->metrics_server;
}

bool daemon_main(const Config *config)
{
    uv_loop_t loop;
    REQUIRE(uv_loop_init(&loop) == 0);
    Daemon daemon = {.worker = {.loop = &loop, .config = config}};
    metrics_init(&daemon.worker.metrics);
    watch_signals(&daemon);
    if (start_metrics_server(&daemon))
        start(&daemon);
    else
        daemon.gave_up = true;
    uv_run(&loop, UV_RUN_DEFAULT);

    for (size_t i = 0; i < COUNT_OF(daemon.signals); i++)
        uv_close((uv_handle_t *)&daemon.signals[i], NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    REQUIRE(uv_loop_close(&loop) == 0);
    buffer_free(&daemon.worker.json);
    seen_ids_free(&daemon.worker.seen_ids);
    return !daemon.gave_up;
}
