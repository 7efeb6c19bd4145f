/* A thread that looks at the queue once a second, for all open pages together. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "producer/producer.h"

#define KEPT_SAMPLES 300

typedef struct {
    int64_t time_ms;
    int64_t answered_per_second;
    int64_t backlog;
} Sample;

typedef struct {
    Producer producer;
    pthread_t thread;
    sem_t stop;
    int64_t answered, answered_at_ms; /* From the last look. The time is 0 if that failed. */

    pthread_mutex_t mutex; /* Guards the members below. */
    Buffer state;          /* A JSON object. */
    Sample samples[KEPT_SAMPLES];
    size_t sample_count;
} Monitor;

/* Returns after the first look. */
void monitor_start(Monitor *monitor, const RedisConfig *config);
void monitor_stop(Monitor *monitor);

/* Each adds one member to a JSON object, `queue` or `samples`. Any thread may call them. */
void monitor_add_state(Monitor *monitor, Buffer *out);
void monitor_add_samples(Monitor *monitor, Buffer *out);
