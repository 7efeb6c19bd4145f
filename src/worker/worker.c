/* Callbacks only record what happened. One step, before the loop sleeps, looks at how things stand
 * and does what is due.
 *
 * There is one way to recover, whether from a start, a failure of Redis or a lost lease: let the
 * open transactions end, forget all that is in memory, take the lease (which puts what was in
 * flight back at the front of the queue), raise the epoch, and claim. Remembered requests make
 * deciding them again harmless. */
#include "worker/worker.h"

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
} Worker;

static void on_epoch_raised(Task *task, const Failure *failure)
{
    Worker *worker = task->owner;
    WorkerContext *context = &worker->context;
    if (failure) {
        context_note_failed_write(context);
        worker->raise_after_ms =
            uv_now(context->loop) + clock_backoff_ms(context->write_failures.count);
    } else if (context->life == LIFE_RAISING_EPOCH) {
        context->epoch = worker->raise.epoch;
        context->write_failures.count = 0;
        life_move(&context->life, LIFE_ACTIVE);
    }
}

static void raise_epoch(Worker *worker)
{
    WorkerContext *context = &worker->context;
    if (pool_task_count(context->pool) || !pool_idle_count(context->pool) ||
        uv_now(context->loop) < worker->raise_after_ms)
        return;
    epoch_raise_init(&worker->raise, context->queue_id);
    worker->raise.task.done = on_epoch_raised;
    worker->raise.task.owner = worker;
    pool_run(context->pool, &worker->raise.task);
}

static void take_up_lease(Worker *worker)
{
    WorkerContext *context = &worker->context;
    const QueueState *queue = queue_state(context->queue);
    life_move(&context->life, LIFE_RAISING_EPOCH);
    memcpy(context->queue_id, queue->id, sizeof context->queue_id);
    context->write_failures.count = 0;
    context->metrics.recoveries += queue->recovered > 0;
    if (queue->recovered)
        retries_expect_repeats(&worker->dispatcher.retries);
}

static void forget_work(Worker *worker)
{
    scheduler_clear(&worker->context.scheduler);
    batch_messages_clear(&worker->context.batch_messages);
    upkeep_forget(&worker->upkeep);
}

static bool writes_keep_failing(const WriteFailures *failures)
{
    return failures->count >= RESIGN_AFTER_FAILURES &&
           failures->last_ms - failures->first_ms >= RESIGN_AFTER_MS;
}

static void resign_if_useless(Worker *worker)
{
    WorkerContext *context = &worker->context;
    uint64_t now_ms = uv_now(context->loop);
    if (writes_keep_failing(&context->write_failures)) {
        log_warning("database: writes keep failing, so the lease is freed for a standby to try");
        worker->lease_after_ms = now_ms + RESIGNED_MS;
        context_leave_lease(context);
    } else if (now_ms - worker->had_database_ms >= RESIGN_AFTER_MS) {
        context_leave_lease(context);
    }
}

/* Whether it has no lease and no task, so that nothing refers to the claimed work. */
static bool has_let_go(const WorkerContext *context)
{
    return !queue_state(context->queue)->lease_number && !pool_task_count(context->pool);
}

static void follow_lease(Worker *worker)
{
    WorkerContext *context = &worker->context;
    bool has_lease = queue_state(context->queue)->lease_number;
    switch (context->life) {
    case LIFE_STANDBY:
        if (has_lease)
            take_up_lease(worker);
        break;
    case LIFE_RAISING_EPOCH:
    case LIFE_ACTIVE:
    case LIFE_FINISHING:
        if (!has_lease)
            context_leave_lease(context);
        else if (context->life != LIFE_FINISHING)
            resign_if_useless(worker);
        break;
    case LIFE_LEAVING:
        if (has_let_go(context)) {
            forget_work(worker);
            life_move(&context->life, LIFE_STANDBY);
        }
        break;
    case LIFE_STOPPING:
        break;
    }
}

static void work(Worker *worker)
{
    WorkerContext *context = &worker->context;
    if (context->life == LIFE_RAISING_EPOCH) {
        raise_epoch(worker);
    } else if (context->life == LIFE_ACTIVE) {
        upkeep_step(&worker->upkeep);
        dispatch_step(&worker->dispatcher);
    } else if (context->life == LIFE_FINISHING) {
        upkeep_step(&worker->upkeep);
        if (!pool_task_count(context->pool) && !upkeep_awaits_redis(&worker->upkeep))
            context_leave_lease(context);
    }
}

static bool wants_lease(const Worker *worker)
{
    const WorkerContext *context = &worker->context;
    if (context->life == LIFE_STANDBY)
        return pool_open_count(context->pool) && uv_now(context->loop) >= worker->lease_after_ms;
    return context->life != LIFE_LEAVING && context->life != LIFE_STOPPING;
}

static size_t room_left(size_t window, size_t used)
{
    return used < window ? window - used : 0;
}

static QueueDemand demand_of(const Worker *worker)
{
    const WorkerContext *context = &worker->context;
    const Scheduler *scheduler = &context->scheduler;
    QueueDemand demand = {.lease = wants_lease(worker)};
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

static void give_up_if_fatal(Worker *worker)
{
    WorkerContext *context = &worker->context;
    const char *database_cause = pool_fatal_error(context->pool);
    const char *cause = database_cause ? database_cause : queue_fatal_error(context->queue);
    if (!cause || life_is_ending(context->life))
        return;
    log_error("%s: %s", database_cause ? "database" : "redis", cause);
    worker->gave_up = true;
    start_stopping(context);
}

static void close_all(Worker *worker)
{
    forget_work(worker);
    queue_stop(worker->context.queue);
    pool_stop(worker->context.pool);
    metrics_server_stop(worker->metrics_server);
    supervisor_stop(worker->supervisor);
    uv_close((uv_handle_t *)&worker->step, NULL);
    uv_close((uv_handle_t *)&worker->tick, NULL);
}

/* Only wakes the loop, so that the step sees its deadlines. */
static void on_tick(uv_timer_t *tick)
{
    (void)tick;
}

static void on_step(uv_prepare_t *step)
{
    Worker *worker = step->data;
    WorkerContext *context = &worker->context;
    if (pool_open_count(context->pool))
        worker->had_database_ms = uv_now(context->loop);
    give_up_if_fatal(worker);
    follow_lease(worker);
    work(worker);
    queue_step(context->queue, demand_of(worker));
    pool_step(context->pool);
    uint64_t gathering_ms = dispatch_gathering_ms(&worker->dispatcher);
    if (gathering_ms)
        uv_timer_start(&worker->tick, on_tick, gathering_ms, TICK_MS);

    if (health_update(&worker->health, context))
        supervisor_update(worker->supervisor);
    if (context->life == LIFE_STOPPING && has_let_go(context) && queue_is_at_rest(context->queue))
        close_all(worker);
}

static void on_signal(uv_signal_t *signal, int number)
{
    Worker *worker = signal->data;
    if (number == SIGHUP) {
        log_info("ignoring SIGHUP: settings are read only at the start");
        return;
    }
    if (life_is_ending(worker->context.life)) {
        log_warning("stopping at once: what is in flight will be decided again");
        _exit(EXIT_FAILURE);
    }
    log_info("stopping: finishing open transactions");
    start_stopping(&worker->context);
}

static void start(Worker *worker)
{
    WorkerContext *context = &worker->context;
    dispatch_init(&worker->dispatcher, context);
    upkeep_init(&worker->upkeep, context);
    context->queue = queue_start(context->loop, &context->config->redis, intake_message, context);
    context->pool = pool_start(context->loop, &context->config->database);
    worker->supervisor = supervisor_start(context->loop, &context->metrics);

    uv_prepare_init(context->loop, &worker->step);
    worker->step.data = worker;
    uv_prepare_start(&worker->step, on_step);
    uv_timer_init(context->loop, &worker->tick);
    uv_timer_start(&worker->tick, on_tick, TICK_MS, TICK_MS);
}

/* They outlive all else, so that a second signal works while a connect is waited out. */
static void watch_signals(Worker *worker)
{
    static const int NUMBERS[COUNT_OF(worker->signals)] = {SIGTERM, SIGINT, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
        uv_signal_init(worker->context.loop, &worker->signals[i]);
        worker->signals[i].data = worker;
        uv_signal_start(&worker->signals[i], on_signal, NUMBERS[i]);
        uv_unref((uv_handle_t *)&worker->signals[i]);
    }
}

static bool start_metrics_server(Worker *worker)
{
    WorkerContext *context = &worker->context;
    const char *listen = context->config->metrics.listen;
    Problem problem;
    if (listen)
        worker->metrics_server =
            metrics_server_start(context->loop, listen, &context->metrics, &problem);
    if (listen && !worker->metrics_server)
        log_error("%s", problem.text);
    return !listen || worker->metrics_server;
}

bool worker_run(const Config *config)
{
    uv_loop_t loop;
    REQUIRE(uv_loop_init(&loop) == 0);
    Worker worker = {.context = {.loop = &loop, .config = config}};
    metrics_init(&worker.context.metrics);
    watch_signals(&worker);
    if (start_metrics_server(&worker))
        start(&worker);
    else
        worker.gave_up = true;
    uv_run(&loop, UV_RUN_DEFAULT);

    for (size_t i = 0; i < COUNT_OF(worker.signals); i++)
        uv_close((uv_handle_t *)&worker.signals[i], NULL);
    uv_run(&loop, UV_RUN_DEFAULT);
    REQUIRE(uv_loop_close(&loop) == 0);
    buffer_free(&worker.context.json);
    seen_ids_free(&worker.context.seen_ids);
    return !worker.gave_up;
}
