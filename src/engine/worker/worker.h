/* What this folder's modules share: the servers, the claimed requests, and the stage of the
 * daemon's life. daemon.c owns it. Only code in this folder includes this. */
#pragma once

#include "queue/queue.h"
#include "store/client/database.h"
#include "worker/lifecycle.h"
#include "worker/metrics.h"
#include "worker/scheduler.h"
#include "worker/seen_ids.h"

/* The writes that failed through the database's fault, since the last one that succeeded. */
typedef struct {
    unsigned count;
    uint64_t first_ms;
    uint64_t last_ms;
} WriteFailures;

typedef struct {
    uv_loop_t *loop;
    const Config *config;
    Queue *queue;
    Database *database;
    Metrics metrics;

    Life life;
    char queue_id[QUEUE_ID_BYTES];
    int64_t epoch; /* Once it is active. */
    WriteFailures write_failures;
    bool met_other_schema;

    Scheduler scheduler;
    BatchMessages batch_messages;
    SeenIds seen_ids;
    bool has_written[STREAM_COUNT]; /* Any entries, since their table was last read. */
    uint64_t progress_ms;
    Buffer json;
} Worker;

/* Whether what was claimed may still be answered. */
static inline bool worker_holds_lease(const Worker *worker)
{
    return (worker->life == LIFE_ACTIVE || worker->life == LIFE_FINISHING) &&
           queue_state(worker->queue)->lease_number;
}

/* From here on it answers nothing, and hands the lease over if it still has it. */
void worker_leave_lease(Worker *worker);

void worker_note_failed_write(Worker *worker);
