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
#include "worker/dispatch.h"
#include "worker/health.h"
#include "worker/metrics_http.h"
#include "worker/supervisor.h"
#include "worker/upkeep.h"

#define TICK_MS 50

/* Without a database for this long, it leaves the lease to a daemon that may have one. */
#define RESIGN_AFTER_MS 5000

typedef struct {
    WorkerContext context;
    Dispatcher dispatcher;
    Upkeep upkeep;
    Health health;
    Supervisor *supervisor;
    MetricsServer *metrics_server;
    uv_prepare_t step;
    uv_timer_t tick;
    uv_signal_t signals[2];

    EpochRaise raise;
    unsigned failed_raises;
    uint64_t raise_after_ms;
    uint64_t had_database_ms;
    bool is_stopping;
    bool gave_up;
} Worker;

static void on_epoch_raised(Task *task, const Failure *failure)
{
    Worker *worker = task->owner;
    WorkerContext *context = &worker->context;
    context->running_tasks--;
    context->epoch = failure ? 0 : worker->raise.epoch;
    worker->failed_raises = failure ? worker->failed_raises + 1 : 0;
    worker->raise_after_ms = uv_now(context->loop) + clock_backoff_ms(worker->failed_raises);
}

static void raise_epoch(Worker *worker)
{
    WorkerContext *context = &worker->context;
    if (context->running_tasks || !pool_idle_count(context->pool) ||
        uv_now(context->loop) < worker->raise_after_ms)
        return;
    epoch_raise_init(&worker->raise, context->queue_id);
    worker->raise.task.done = on_epoch_raised;
    worker->raise.task.owner = worker;
    context_run(context, &worker->raise.task);
}

static void follow_lease(Worker *worker)
{
    WorkerContext *context = &worker->context;
    const QueueState *queue = queue_state(context->queue);
    if (context->lease_number && !queue->lease_number && !context->running_tasks) {
        scheduler_clear(&context->scheduler);
        batch_messages_clear(&context->batch_messages);
        upkeep_forget(&worker->upkeep);
        context->lease_number = 0;
        context->epoch = 0;
        context->is_deposed = false;
    } else if (!context->lease_number && queue->lease_number) {
        context->lease_number = queue->lease_number;
        memcpy(context->queue_id, queue->id, sizeof context->queue_id);
        context->metrics.recoveries += queue->recovered > 0;
        if (queue->recovered)
            dispatch_expect_repeats(&worker->dispatcher);
    }
}

static void work(Worker *worker)
{
    WorkerContext *context = &worker->context;
    if (context->epoch)
        upkeep_step(&worker->upkeep, worker->is_stopping);
    if (worker->is_stopping)
        return;
    if (context->epoch)
        dispatch_step(&worker->dispatcher);
    else
        raise_epoch(worker);
}

static bool wants_lease(const Worker *worker)
{
    const WorkerContext *context = &worker->context;
    if (!context->lease_number)
        return !worker->is_stopping && pool_open_count(context->pool);
    if (!context_holds_lease(context))
        return false;
    if (worker->is_stopping)
        return context->running_tasks || upkeep_awaits_redis(&worker->upkeep);
    return uv_now(context->loop) - worker->had_database_ms < RESIGN_AFTER_MS;
}

static size_t room_left(size_t window, size_t used)
{
    return used < window ? window - used : 0;
}

static QueueDemand demand_of(const Worker *worker)
{
    const WorkerContext *context = &worker->context;
    const QueueState *queue = queue_state(context->queue);
    QueueDemand demand = {.lease = wants_lease(worker)};
    if (worker->is_stopping || !context->epoch)
        return demand;
    demand.is_idle = !context->scheduler.job_count;
    size_t job_room =
        room_left(WINDOW_JOBS, context->scheduler.job_count + queue->unacknowledged_count);
    /* A message is counted in jobs only once it is parsed, so this goes by the last one. */
    demand.claim_count = job_room / MAX_OF(context->requests_per_message, 1);
    demand.claim_bytes =
        room_left(WINDOW_BYTES, context->scheduler.job_bytes + context->batch_messages.held_bytes +
                                    queue->unacknowledged_bytes);
    return demand;
}

static void give_up_if_fatal(Worker *worker)
{
    const char *database_cause = pool_fatal_error(worker->context.pool);
    const char *cause = database_cause ? database_cause : queue_fatal_error(worker->context.queue);
    if (!cause || worker->is_stopping)
        return;
    log_error("%s: %s", database_cause ? "database" : "redis", cause);
    worker->is_stopping = worker->gave_up = true;
}

static void close_all(Worker *worker)
{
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
    if (context_holds_lease(context))
        work(worker);
    queue_step(context->queue, demand_of(worker));
    pool_step(context->pool);
    uint64_t gathering_ms = dispatch_gathering_ms(&worker->dispatcher);
    if (gathering_ms)
        uv_timer_start(&worker->tick, on_tick, gathering_ms, TICK_MS);

    if (health_update(&worker->health, context, worker->is_stopping))
        supervisor_update(worker->supervisor);
    if (worker->is_stopping && !context->lease_number && queue_is_at_rest(context->queue))
        close_all(worker);
}

static void on_signal(uv_signal_t *signal, int number)
{
    (void)number;
    Worker *worker = signal->data;
    if (worker->is_stopping) {
        log_warning("stopping at once: what is in flight will be decided again");
        _exit(EXIT_FAILURE);
    }
    log_info("stopping: finishing open transactions");
    worker->is_stopping = true;
}

static void start(Worker *worker)
{
    WorkerContext *context = &worker->context;
    worker->dispatcher.context = context;
    upkeep_init(&worker->upkeep, context);
    context->queue = queue_start(context->loop, &context->config->redis, context_admit, context);
    context->pool = pool_start(context->loop, &context->config->database);
    worker->supervisor = supervisor_start(context->loop, &context->metrics);

    uv_prepare_init(context->loop, &worker->step);
    worker->step.data = worker;
    uv_prepare_start(&worker->step, on_step);
    uv_timer_init(context->loop, &worker->tick);
    uv_timer_start(&worker->tick, on_tick, TICK_MS, TICK_MS);
}

/* They outlive all else, so that a second signal still works while a connect is being waited out.
 */
static void watch_signals(Worker *worker)
{
    static const int NUMBERS[COUNT_OF(worker->signals)] = {SIGTERM, SIGINT};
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
    return !worker.gave_up;
}
