/* The request queue, as one daemon sees it: the lease, claiming, answering, and notices.
 *
 * Each holding of the lease is a term, with a number of its own. It starts with nothing in flight,
 * because taking the lease puts all that was back at the front of the queue. It ends when any
 * reply from Redis is lost, and then whatever was claimed in it must be forgotten: it will be
 * claimed again. */
#pragma once

#include <uv.h>

#include "base/config.h"
#include "base/list.h"
#include "base/text.h"

#define QUEUE_ID_BYTES 65

typedef struct Queue Queue;

/* Gets each claimed message, oldest first. It is valid during the call only. */
typedef void MessageHandler(void *owner, uint64_t number, Span message);

typedef struct {
    bool lease;   /* If it is held and no longer wanted, it is handed over. */
    bool is_idle; /* Every claimed message has been given its answer. */
    size_t claim_count;
    size_t claim_bytes;
} QueueDemand;

typedef enum {
    NOTICES_NONE,
    NOTICES_SENDING,
    NOTICES_DELIVERED,
    NOTICES_FAILED,
} NoticesState;

typedef struct {
    uint64_t lease_number;   /* 0 without the lease. */
    char id[QUEUE_ID_BYTES]; /* The queue's, during a term. The same for all daemons that share it.
                              */
    char holder[128];  /* Of the lease, if it was last found to be another daemon's; else "". */
    int64_t recovered; /* How many were in flight when the term began. */
    int64_t backlog;
    size_t unacknowledged_count; /* Answers on their way. */
    size_t unacknowledged_bytes;
    uint64_t rejected_count;
    NoticesState notices;
} QueueState;

/* Borrows the config until it has stopped. */
Queue *queue_start(uv_loop_t *loop, const RedisConfig *config, MessageHandler *on_message,
                   void *owner);
void queue_stop(Queue *queue);

/* Does what is due. Call it on every turn of the loop, and ten times a second or more. */
void queue_step(Queue *queue, QueueDemand demand);

const QueueState *queue_state(const Queue *queue);
bool queue_is_up(const Queue *queue);

/* Whether it neither holds the lease nor awaits anything. */
bool queue_is_at_rest(const Queue *queue);

/* Why waiting is of no use, or NULL. */
const char *queue_fatal_error(const Queue *queue);

/* What every reply list's name starts with. */
const char *queue_reply_prefix(const Queue *queue);

/* The rest are for the current term only. Each claimed message gets one of the first two. The reply
 * goes to `reply_to`, or if that is NULL to the list named after `id`. */
void queue_reply(Queue *queue, uint64_t number, const char *id, const char *reply_to, Span json);
void queue_reject(Queue *queue, uint64_t number, const char *reason, Span message);

/* Sends JSON texts to the stream, one list at a time. The state tells how it went. */
void queue_notify(Queue *queue, List notices);
