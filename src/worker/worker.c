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
    Shop shop;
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
    Shop *shop = &worker->shop;
    shop->running_tasks--;
    shop->epoch = failure ? 0 : worker->raise.epoch;
    worker->failed_raises = failure ? worker->failed_raises + 1 : 0;
    worker->raise_after_ms = uv_now(shop->loop) + clock_backoff_ms(worker->failed_raises);
}

static void raise_epoch(Worker *worker)
{
    Shop *shop = &worker->shop;
    if (shop->running_tasks || !database_idle_count(shop->database) ||
        uv_now(shop->loop) < worker->raise_after_ms)
        return;
    epoch_raise_init(&worker->raise, shop->queue_id);
    worker->raise.task.done = on_epoch_raised;
    worker->raise.task.owner = worker;
    shop_run(shop, &worker->raise.task);
}

static void follow_lease(Worker *worker)
{
    Shop *shop = &worker->shop;
    const QueueState *queue = queue_state(shop->queue);
    if (shop->term && !queue->term && !shop->running_tasks) {
        lines_clear(&shop->lines);
        upkeep_forget(&worker->upkeep);
        shop->term = 0;
        shop->epoch = 0;
        shop->is_deposed = false;
    } else if (!shop->term && queue->term) {
        shop->term = queue->term;
        memcpy(shop->queue_id, queue->id, sizeof shop->queue_id);
        shop->metrics.recoveries += queue->recovered > 0;
        if (queue->recovered)
            dispatch_expect_repeats(&worker->dispatcher);
    }
}

static void work(Worker *worker)
{
    Shop *shop = &worker->shop;
    if (shop->epoch)
        upkeep_step(&worker->upkeep, worker->is_stopping);
    if (worker->is_stopping)
        return;
    if (shop->epoch)
        dispatch_step(&worker->dispatcher);
    else
        raise_epoch(worker);
}

static bool wants_lease(const Worker *worker)
{
    const Shop *shop = &worker->shop;
    if (!shop->term)
        return !worker->is_stopping && database_open_count(shop->database);
    if (!shop_is_in_term(shop))
        return false;
    if (worker->is_stopping)
        return shop->running_tasks || upkeep_awaits_redis(&worker->upkeep);
    return uv_now(shop->loop) - worker->had_database_ms < RESIGN_AFTER_MS;
}

static size_t room_left(size_t window, size_t used)
{
    return used < window ? window - used : 0;
}

static Wishes wishes_of(const Worker *worker)
{
    const Shop *shop = &worker->shop;
    const QueueState *queue = queue_state(shop->queue);
    Wishes wishes = {.lease = wants_lease(worker)};
    if (worker->is_stopping || !shop->epoch)
        return wishes;
    wishes.is_idle = !shop->lines.job_count;
    wishes.claim_count =
        room_left(WINDOW_JOBS, shop->lines.job_count + queue->unacknowledged_count);
    wishes.claim_bytes =
        room_left(WINDOW_BYTES, shop->lines.job_bytes + queue->unacknowledged_bytes);
    return wishes;
}

static void give_up_if_hopeless(Worker *worker)
{
    const char *database_cause = database_hopeless(worker->shop.database);
    const char *cause = database_cause ? database_cause : queue_hopeless(worker->shop.queue);
    if (!cause || worker->is_stopping)
        return;
    log_error("%s: %s", database_cause ? "database" : "redis", cause);
    worker->is_stopping = worker->gave_up = true;
}

static void close_all(Worker *worker)
{
    queue_stop(worker->shop.queue);
    database_stop(worker->shop.database);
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
    Shop *shop = &worker->shop;
    if (database_open_count(shop->database))
        worker->had_database_ms = uv_now(shop->loop);
    give_up_if_hopeless(worker);
    follow_lease(worker);
    if (shop_is_in_term(shop))
        work(worker);
    queue_step(shop->queue, wishes_of(worker));
    database_step(shop->database);
    uint64_t gathering_ms = dispatch_gathering_ms(&worker->dispatcher);
    if (gathering_ms)
        uv_timer_start(&worker->tick, on_tick, gathering_ms, TICK_MS);

    if (health_update(&worker->health, shop, worker->is_stopping))
        supervisor_update(worker->supervisor);
    if (worker->is_stopping && !shop->term && queue_is_at_rest(shop->queue))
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
    Shop *shop = &worker->shop;
    worker->dispatcher.shop = shop;
    upkeep_init(&worker->upkeep, shop);
    shop->queue = queue_start(shop->loop, &shop->config->redis, shop_admit, shop);
    shop->database = database_start(shop->loop, &shop->config->database);
    worker->supervisor = supervisor_start(shop->loop, &shop->metrics);

    uv_prepare_init(shop->loop, &worker->step);
    worker->step.data = worker;
    uv_prepare_start(&worker->step, on_step);
    uv_timer_init(shop->loop, &worker->tick);
    uv_timer_start(&worker->tick, on_tick, TICK_MS, TICK_MS);
}

/* They outlive all else, so that a second signal still works while a connect is being waited out.
 */
static void watch_signals(Worker *worker)
{
    static const int NUMBERS[COUNT_OF(worker->signals)] = {SIGTERM, SIGINT};
    for (size_t i = 0; i < COUNT_OF(NUMBERS); i++) {
        uv_signal_init(worker->shop.loop, &worker->signals[i]);
        worker->signals[i].data = worker;
        uv_signal_start(&worker->signals[i], on_signal, NUMBERS[i]);
        uv_unref((uv_handle_t *)&worker->signals[i]);
    }
}

static bool start_metrics_server(Worker *worker)
{
    Shop *shop = &worker->shop;
    const char *listen = shop->config->metrics.listen;
    Problem problem;
    if (listen)
        worker->metrics_server = metrics_server_start(shop->loop, listen, &shop->metrics, &problem);
    if (listen && !worker->metrics_server)
        log_error("%s", problem.text);
    return !listen || worker->metrics_server;
}

bool worker_run(const Config *config)
{
    uv_loop_t loop;
    REQUIRE(uv_loop_init(&loop) == 0);
    Worker worker = {.shop = {.loop = &loop, .config = config}};
    metrics_init(&worker.shop.metrics);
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
    buffer_free(&worker.shop.json);
    return !worker.gave_up;
}
