/* What the worker's parts share: the servers, the lines, and the present term of the lease. The
 * worker owns it. Only code in this folder includes this. */
#pragma once

#include "queue/queue.h"
#include "store/client/pool.h"
#include "worker/metrics.h"
#include "worker/scheduler.h"

/* What may be claimed and not yet acknowledged. The rest of a backlog stays in Redis. */
#define WINDOW_JOBS ((size_t)8192)
#define WINDOW_BYTES (8 * MIB)

typedef struct {
    uv_loop_t *loop;
    const Config *config;
    Queue *queue;
    ConnectionPool *pool;
    Metrics metrics;

    uint64_t lease_number; /* The one that the lines were claimed in, or 0. */
    char queue_id[QUEUE_ID_BYTES];
    int64_t epoch;   /* 0 until it has been raised for this term. */
    bool is_deposed; /* The database knows of a later holder. */
    Scheduler scheduler;
    BatchMessages batch_messages;
    size_t requests_per_message; /* In the last that was claimed. */
    int running_tasks;
    bool has_new_notices;
    uint64_t answered_ms;
    Buffer json;
} WorkerContext;

/* Whether what was claimed may still be answered. */
static inline bool context_holds_lease(const WorkerContext *context)
{
    return context->lease_number &&
           context->lease_number == queue_state(context->queue)->lease_number &&
           !context->is_deposed;
}

/* Runs a task of the context's. Its `done` must lower `running_tasks` again. */
void context_run(WorkerContext *context, Task *task);

/* Sends the reply, and counts it. */
void context_reply(WorkerContext *context, const Job *job, Status status, Span json);

/* Takes a job out of its lines, answers it with a refusal that no rule decided, and frees it. */
void context_turn_away(WorkerContext *context, Job *job, Status status, const char *message);

/* A MessageHandler: lines the message up, or answers it at once if it is malformed. */
void context_admit(void *owner, uint64_t number, Span message);
