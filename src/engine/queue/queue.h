/* The request queue, as one daemon sees it: the lease, claiming, answering, and the streams.
 *
 * Each time that the daemon takes the lease, the lease gets a new number. Taking it puts all
 * messages that were in flight back at the front of the queue. The lease ends when any reply from
 * Redis is lost. The messages that were claimed under it must then be forgotten, because they will
 * be claimed again.
 *
 * Once several daemons in a row have crashed without answering the oldest message, the messages
 * that were in flight become *suspects*. They are claimed one at a time, which shows the one that
 * causes the crashes. */
#pragma once

#include <uv.h>

#include "base/config.h"
#include "base/list.h"
#include "base/text.h"

#define QUEUE_ID_BYTES 65
#define QUEUE_MARK_BYTES 2048

typedef struct Queue Queue;

typedef struct {
    uint64_t number; /* From 1 under each lease. */
    Span text;
    int64_t earliest_push_ms; /* By the database's clock. It is 0 for one from before the lease. */
    bool causes_crashes;      /* Deciding it crashes the daemon, so it must be answered `error`. */
} Message;

/* Gets each claimed message, oldest first. Its text is valid during the call only. */
typedef void MessageHandler(void *owner, Message message);

/* What the worker wants of the queue. */
typedef struct {
    bool lease;       /* If it is held and no longer wanted, it is handed over. */
    const char *halt; /* Unless "", why it must not take the lease. It then only reads the mark. */
    bool is_idle;     /* Every claimed message has been given its answer. */
    size_t claim_requests; /* Those in batch messages count too. */
    size_t claim_bytes;
} QueueDemand;

typedef enum {
    STREAM_NOTICES,
    STREAM_CHANGES,
    STREAM_COUNT
} Stream;

typedef enum {
    APPEND_NONE,
    APPEND_SENDING,
    APPEND_DONE,
    APPEND_FAILED,
} AppendState;

typedef struct {
    uint64_t lease_number;       /* 0 without the lease. */
    char id[QUEUE_ID_BYTES];     /* The same for all daemons that share the queue. */
    char mark[QUEUE_MARK_BYTES]; /* As it was at the last try for the lease, or "". */
    char holder[128];  /* The other daemon that was last found to have the lease, or "". */
    int64_t recovered; /* How many were in flight when it took the lease. */
    int64_t suspects;  /* How many more messages are claimed one at a time. */
    int64_t backlog;
    bool has_claimed; /* Under this lease. Until then, a push counts as one from before it. */
    AppendState appends[STREAM_COUNT];
} QueueState;

/* Borrows the config until it has stopped. */
Queue *queue_start(uv_loop_t *loop, const RedisConfig *config, MessageHandler *on_message,
                   void *owner);
void queue_stop(Queue *queue);

/* Does what is due. Call it on every turn of the loop, and ten times a second or more. */
void queue_advance(Queue *queue, QueueDemand demand);

const QueueState *queue_state(const Queue *queue);
bool queue_is_up(const Queue *queue);

/* While the queue is not up: Redis's error, or NULL if Redis could not be reached. */
const char *queue_refusal(const Queue *queue);

/* The answers that Redis has not acknowledged yet. */
size_t queue_unacknowledged_count(const Queue *queue);
size_t queue_unacknowledged_bytes(const Queue *queue);

uint64_t queue_rejected_count(const Queue *queue);

/* Whether the daemon neither holds the lease nor awaits a reply from Redis. */
bool queue_is_at_rest(const Queue *queue);

/* A fault that waiting will not mend, such as a Redis that is too old, or NULL. */
const char *queue_fatal_error(const Queue *queue);

/* What every reply list's name starts with. */
const char *queue_reply_prefix(const Queue *queue);

/* Tells the queue that the database's clock was at least `now_ms` at the time `at_ns` of
 * uv_hrtime(). Call this before the first claim. */
void queue_set_clock(Queue *queue, int64_t now_ms, uint64_t at_ns);

/* The earliest time, by the database's clock, at which a message that is yet to be claimed can have
 * been pushed. */
int64_t queue_earliest_push_ms(const Queue *queue);

/* The functions below need the lease. */

/* Redis has the mark before any answer that is given after this call. */
void queue_store_mark(Queue *queue, Span mark);

/* Each claimed message is either replied to or rejected. A reply goes to `reply_to`, or if that is
 * NULL to the list named after `id`. */
void queue_reply(Queue *queue, uint64_t number, const char *id, const char *reply_to, Span json);
void queue_reject(Queue *queue, uint64_t number, const char *reason, Span message);

/* Call this when a message was tried without a crash, but cannot be answered yet. Messages are then
 * no longer claimed one at a time, and the earlier crashes are forgotten. */
void queue_end_suspicion(Queue *queue, uint64_t number);

/* Sends JSON texts to a stream, one list at a time, and then trims it to `most_entries` unless that
 * is 0. The state tells how it went. */
void queue_append(Queue *queue, Stream stream, List entries, int64_t most_entries);
