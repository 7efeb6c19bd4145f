/* Callbacks only record what happened. One step, before the loop sleeps, looks at how things stand
 * and does what is due.
 *
 * There is one way to recover, whether from a start, a failure of Redis or a lost lease: let the
 * open transactions end, forget all that is in memory, take the lease (which puts what was in
 * flight back at the front of the queue), raise the epoch, and claim. Remembered requests make
 * deciding them again harmless. */
#include "worker/daemon.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/log.h"
#include "store/epoch.h"
#include "worker/busy.h"
#include "worker/dispatch.h"
#include "worker/health.h"
#include "worker/intake.h"
#include "worker/metrics_http.h"
#include "worker/supervisor.h"
#include "worker/upkeep.h"

#define TICK_MS 50

/* After this long without a database, or with one that fails its writes, it leaves the lease to a
 * daemon that may fare better, and gives that one a moment to take it. */
#define RESIGN_AFTER_MS 5000
#define RESIGN_AFTER_FAILURES 3
#define RESIGNED_MS 1000

typedef struct {
    WorkerContext context;
    Dispatcher dispatcher;
    Upkeep upkeep;
    Health health;
    Supervisor *supervisor;
    MetricsServer *metrics_server;
    uv_prepare_t step;
    uv_timer_t tick;
    uv_signal_t signals[3];

    EpochRaise raise;
    uint64_t raise_after_ms;
    uint64_t had_database_ms;
    uint64_t lease_after_ms;
    bool gave_up;
} Daemon;

static void on_epoch_raised(Task *task, const Failure *failure)
{
    Daemon *daemon = task->owner;
    WorkerContext *context = &daemon->context;
    if (failure) {
        context_note_failed_write(context);
        daemon->raise_after_ms =
            uv_now(context->loop) + clock_backoff_ms(context->write_failures.count);
    } else if (context->life == LIFE_RAISING_EPOCH) {
        context->epoch = daemon->raise.epoch;
        context->write_failures.count = 0;
        life_move(&context->life, LIFE_ACTIVE);
    }
}

static void raise_epoch(Daemon *daemon)
{
    WorkerContext *context = &daemon->context;
    if (pool_task_count(context->pool) || !pool_idle_count(context->pool) ||
        uv_now(context->loop) < daemon->raise_after_ms)
        return;
    epoch_raise_init(&daemon->raise, context->queue_id);
    daemon->raise.task.done = on_epoch_raised;
    daemon->raise.task.owner = daemon;
    pool_run(context->pool, &daemon->raise.task);
}

static void take_up_lease(Daemon *daemon)
{
    WorkerContext *context = &daemon->context;
    const QueueState *queue = queue_state(context->queue);
    life_move(&context->life, LIFE_RAISING_EPOCH);
    memcpy(context->queue_id, queue->id, sizeof context->queue_id);
    context->write_failures.count = 0;
    context->metrics.recoveries += queue->recovered > 0;
    if (queue->recovered)
        retries_expect_repeats(&daemon->dispatcher.retries);
}

static void forget_work(Daemon *daemon)
{
    scheduler_clear(&daemon->context.scheduler);
    batch_messages_clear(&daemon->context.batch_messages);
    upkeep_forget(&daemon->upkeep);
}

static bool writes_keep_failing(const WriteFailures *failures)
{
    return failures->count >= RESIGN_AFTER_FAILURES &&
           failures->last_ms - failures->first_ms >= RESIGN_AFTER_MS;
}

static void resign_if_useless(Daemon *daemon)
{
    WorkerContext *context = &daemon->context;
    uint64_t now_ms = uv_now(context->loop);
    if (writes_keep_failing(&context->write_failures)) {
        log_warning("database: writes keep failing, so the lease is freed for a standby to try");
        daemon->lease_after_ms = now_ms + RESIGNED_MS;
        context_leave_lease(context);
    } else if (now_ms - daemon->had_database_ms >= RESIGN_AFTER_MS) {
        context_leave_lease(context);
    }
}

/* Whether it has no lease and no task, so that nothing refers to the claimed work. */
static bool has_let_go(const WorkerContext *context)
{
    return !queue_state(context->queue)->lease_number && !pool_task_count(context->pool);
}

static void follow_lease(Daemon *daemon)
{
    WorkerContext *context = &daemon->context;
    bool has_lease = queue_state(context->queue)->lease_number;
    switch (context->life) {
    case LIFE_STANDBY:
        if (has_lease)
            take_up_lease(daemon);
        break;
    case LIFE_RAISING_EPOCH:
    case LIFE_ACTIVE:
    case LIFE_FINISHING:
        if (!has_lease)
            context_leave_lease(context);
        else if (context->life != LIFE_FINISHING)
            resign_if_useless(daemon);
        break;
    case LIFE_LEAVING:
        if (has_let_go(context)) {
            forget_work(daemon);
            life_move(&context->life, LIFE_STANDBY);
        }
        break;
    case LIFE_STOPPING:
        break;
    }
}

static void work(Daemon *daemon)
{
    WorkerContext *context = &daemon->context;
    if (context->life == LIFE_RAISING_EPOCH) {
        raise_epoch(daemon);
    } else if (context->life == LIFE_ACTIVE) {
        upkeep_step(&daemon->upkeep);
        dispatch_step(&daemon->dispatcher);
    } else if (context->life == LIFE_FINISHING) {
        upkeep_step(&daemon->upkeep);
        if (!pool_task_count(context->pool) && !upkeep_awaits_redis(&daemon->upkeep))
            context_leave_lease(context);
    }
}

static bool wants_lease(const Daemon *daemon)
{
    const WorkerContext *context = &daemon->context;
    if (context->life == LIFE_STANDBY)
        return pool_open_count(context->pool) && uv_now(context->loop) >= daemon->lease_after_ms;
    return context->life != LIFE_LEAVING && context->life != LIFE_STOPPING;
}

static size_t room_left(size_t window, size_t used)
{
    return used < window ? window - used : 0;
}

static QueueDemand demand_of(const Daemon *daemon)
{
    const WorkerContext *context = &daemon->context;
    const Scheduler *scheduler = &context->scheduler;
    QueueDemand demand = {.lease = wants_lease(daemon)};
    if (context->life != LIFE_ACTIVE)
        return demand;
    size_t jobs = scheduler->job_count + queue_unacknowledged_count(context->queue);
    size_t bytes = scheduler->job_bytes + context->batch_messages.held_bytes +
                   queue_unacknowledged_bytes(context->queue);
    demand.is_idle = !scheduler->job_count;
    demand.claim_requests = room_left(WINDOW_JOBS, jobs);
    demand.claim_bytes = room_left(WINDOW_BYTES, bytes);
    return demand;
}

static void start_stopping(WorkerContext *context)
{
    life_move(&context->life, context->life == LIFE_ACTIVE ? LIFE_FINISHING : LIFE_STOPPING);
}

static void give_up_if_fatal(Daemon *daemon)
{
    WorkerContext *context = &daemon->context;
    const char *database_cause = pool_fatal_error(context->pool);
    const char *cause = database_cause ? database_cause : queue_fatal_error(context->queue);
    if (!cause || life_is_ending(context->life))
        return;
    log_error("%s: %s", database_cause ? "database" : "redis", cause);
    daemon->gave_up = true;
    start_stopping(context);
}

static void close_all(Daemon *daemon)
{
    forget_work(daemon);
    queue_stop(daemon->context.queue);
    pool_stop(daemon->context.pool);
    metrics_server_stop(daemon->metrics_server);
    supervisor_stop(daemon->supervisor);
    uv_close((uv_handle_t *)&daemon->step, NULL);
    uv_close((uv_handle_t *)&daemon->tick, NULL);
}

/* Only wakes the loop, so that the step sees its deadlines. */
static void on_tick(uv_timer_t *tick)
{
    (void)tick;
}

static void on_step(uv_prepare_t *step)
{
    Daemon *daemon = step->data;
    WorkerContext *context = &daemon->context;
    if (pool_open_count(context->pool))
        daemon->had_database_ms = uv_now(context->loop);
    give_up_if_fatal(daemon);
    follow_lease(daemon);
    work(daemon);
    queue_step(context->queue, demand_of(daemon));
    pool_step(context->pool);
    uint64_t gathering_ms = dispatch_gathering_ms(&daemon->dispatcher);
    if (gathering_ms)
        uv_timer_start(&daemon->tick, on_tick, gathering_ms, TICK_MS);

    if (health_update(&daemon->health, context))
        supervisor_update(daemon->supervisor);
    if (context->life == LIFE_STOPPING && has_let_go(context) && queue_is_at_rest(context->queue))
        close_all(daemon);
}

static void on_signal(uv_signal_t *signal, int number)
{
    Daemon *daemon = signal->data;
    if (number == SIGHUP) {
        log_info("ignoring SIGHUP: settings are read only at the start");
        return;
    }
    if (life_is_ending(daemon->context.life)) {
        log_warning("stopping at once: what is in flight will be decided again");
        _exit(EXIT_FAILURE);
    }
    log_info("stopping: finishing open transactions");
    start_stopping(&daemon->context);
}

static void start(Daemon *daemon)
{
    WorkerContext *context = &daemon->context;
    dispatch_init(&daemon->dispatcher, context);
    upkeep_init(&daemon->upkeep, context);
    context->queue = queue_start(context->loop, &context->config->redis, intake_message, context);
    context->pool = pool_start(context->loop, &context->config->database);
    daemon->supervisor = supervisor_start(context->loop, &context->metrics);

    uv_prepare_init(context->loop, &daemon->step);
    daemon->step.data = daemon;
    uv_prepare_start(&daemon->step, on_step);
    uv_timer_init(context->loop, &daemon->tick);
    uv_timer_start(&daemon->tick, on_tick, TICK_MS, TICK_MS);
}

/* They outlive all else, so that a second signal works while a connect is waited out. */
static void watch_signals(Daemon *daemon)
{
    static const int NUMBERS[COUNT_OF(daemon->signals)] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
        uv_signal_init(daemon->context.loop, &daemon->signals[i]);
        daemon->signals[i].data = daemon;
        uv_signal_start(&daemon->signals[i], on_signal, NUMBERS[i]);
        uv_unref((uv_handle_t *)&daemon->signals[i]);
    }
}

static bool start_metrics_server(Daemon *daemon)
{
    WorkerContext *context = &daemon->context;
    const char *listen = context->config->metrics.listen;
    Problem problem;
    if (listen)
        daemon->metrics_server =
            metrics_server_start(context->loop, listen, &context->metrics, &problem);
    if (listen && !daemon->metrics_server)
        log_error("%s", problem.text);
    return !listen || daemon->metrics_server;
}

bool daemon_main(const Config *config)
{
    uv_loop_t loop;
    REQUIRE(uv_loop_init(&loop) == 0);
    Daemon daemon = {.context = {.loop = &loop, .config = config}};
    metrics_init(&daemon.context.metrics);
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
    buffer_free(&daemon.context.json);
    seen_ids_free(&daemon.context.seen_ids);
    return !daemon.gave_up;
}
