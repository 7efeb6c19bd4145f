/* What this folder's modules share: the servers, the claimed requests, and the stage of the
 * daemon's life. daemon.c owns it. Only code in this folder includes this. */
#pragma once

#include "queue/queue.h"
#include "store/client/database.h"
#include "worker/bookmarks.h"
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
    Bookmarks bookmarks; /* Once it is active. */
    WriteFailures write_failures;
    bool met_later_schema;

    Scheduler scheduler;
    BatchMessages batch_messages;
    SeenIds seen_ids;
    bool has_written[STREAM_COUNT]; /* Since the stream's table was last read. */
    uint64_t progress_ms;
    Buffer json;
} Worker;

/* Whether what was claimed may still be answered. */
static inline bool worker_holds_lease(const Worker *worker)
{
    return (worker->life == LIFE_ACTIVE || worker->life == LIFE_FINISHING) &&
           queue_state(worker->queue)->lease_number;
}

/* The worker answers nothing after this, and hands the lease over if it still has it. */
void worker_leave_lease(Worker *worker);

void worker_note_failed_write(Worker *worker);

/* Sends the mark to Redis, if the worker holds the lease. */
void worker_store_mark(Worker *worker);

/* Leaves the lease unless the check found the database at the worker's mark. */
void worker_heed_check(Worker *worker, const MarkCheck *check);
void worker_note_clock(Worker *worker, const MarkCheck *check);

/* The earliest push of any request whose events are not known yet, such as those still in Redis.
 * Each of them counts as a request for every event, so no hold ends after this time. */
int64_t worker_earliest_unplaced_push_ms(const Worker *worker);
