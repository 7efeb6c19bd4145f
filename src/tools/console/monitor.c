#include "console/monitor.h"

#include <inttypes.h>
#include <time.h>

#include "base/clock.h"
#include "base/memory.h"
#include "protocol/json.h"

static void add_sample(Monitor *monitor, const QueueOverview *overview)
{
    int64_t now_ms = clock_now_ms();
    if (monitor->answered_at_ms && now_ms > monitor->answered_at_ms)
        monitor->samples[monitor->sample_count++ % KEPT_SAMPLES] =
            (Sample){now_ms,
                     (MAX_OF(overview->answered - monitor->answered, 0) * SECOND_MS + 500) /
                         (now_ms - monitor->answered_at_ms),
                     overview->backlog + overview->in_flight};
    monitor->answered = overview->answered;
    monitor->answered_at_ms = now_ms;
}

static void look(Monitor *monitor)
{
    QueueOverview overview;
    Problem problem;
    bool ok = producer_inspect(&monitor->producer, &overview, &problem);
    Buffer *state = &monitor->state;
    pthread_mutex_lock(&monitor->mutex);
    buffer_clear(state);
    buffer_add_char(state, '{');
    json_text(state, "name", monitor->producer.config->prefix);
    if (ok) {
        json_text(state, "daemon", overview.daemon);
        json_text(state, "halt", *overview.halt ? overview.halt : NULL);
        json_number(state, "rejected", overview.rejected);
        add_sample(monitor, &overview);
    } else {
        json_text(state, "trouble", problem.text);
        monitor->answered_at_ms = 0;
    }
    buffer_add_char(state, '}');
    pthread_mutex_unlock(&monitor->mutex);
}

static void *run(void *context)
{
    Monitor *monitor = context;
    for (struct timespec next;; look(monitor)) {
        clock_gettime(CLOCK_MONOTONIC, &next);
        next.tv_sec++;
        if (sem_clockwait(&monitor->stop, CLOCK_MONOTONIC, &next) == 0)
            return NULL;
    }
}

void monitor_start(Monitor *monitor, const RedisConfig *config)
{
    *monitor = (Monitor){.producer.config = config, .mutex = PTHREAD_MUTEX_INITIALIZER};
    sem_init(&monitor->stop, 0, 0);
    look(monitor);
    REQUIRE(pthread_create(&monitor->thread, NULL, run, monitor) == 0);
}

void monitor_stop(Monitor *monitor)
{
    sem_post(&monitor->stop);
    pthread_join(monitor->thread, NULL);
    sem_destroy(&monitor->stop);
    producer_close(&monitor->producer);
    buffer_free(&monitor->state);
}

void monitor_add_state(Monitor *monitor, Buffer *out)
{
    pthread_mutex_lock(&monitor->mutex);
    json_raw(out, "queue", buffer_text(&monitor->state));
    pthread_mutex_unlock(&monitor->mutex);
}

void monitor_add_samples(Monitor *monitor, Buffer *out)
{
    json_key(out, "samples");
    buffer_add_char(out, '[');
    pthread_mutex_lock(&monitor->mutex);
    size_t count = monitor->sample_count;
    for (size_t i = count - MIN_OF(count, KEPT_SAMPLES); i < count; i++) {
        const Sample *sample = &monitor->samples[i % KEPT_SAMPLES];
        json_next(out);
        buffer_format(out, "[%" PRId64 ",%" PRId64 ",%" PRId64 "]", sample->time_ms,
                      sample->answered_per_second, sample->backlog);
    }
    pthread_mutex_unlock(&monitor->mutex);
    buffer_add_char(out, ']');
}
