/* The producer's side of a queue, for the commands. Every call blocks.
 *
 * A Producer starts zeroed but for its config. It connects when it is first used and again after a
 * failure, so it follows a failover. It owns its connection until producer_close(). */
#pragma once

#include "base/buffer.h"
#include "queue/locate.h"
#include "queue/queue.h"

typedef struct {
    const RedisConfig *config;
    Located located;
    bool may_have_run; /* After a call has failed: false if Redis refused it or was not reached. */
} Producer;

/* How a queue is doing. */
typedef struct {
    char daemon[300];           /* HOST:PID of the lease's holder, or empty. */
    char halt[sizeof(Problem)]; /* Why no daemon may take the lease, and the next step, or empty. */
    char id[QUEUE_ID_BYTES];
    char mark[QUEUE_MARK_BYTES]; /* See store/mark.h. */
    int64_t backlog;
    int64_t in_flight;
    int64_t answered; /* A running count. */
    int64_t rejected;
    char last_rejection[256]; /* Its reason, or empty. */
} QueueOverview;

/* 32 random hexadecimal digits. */
const char *producer_new_id(Arena *arena);

const char *producer_reply_key(const Producer *producer, Arena *arena, const char *name);

bool producer_connect(Producer *producer, Problem *problem);
void producer_close(Producer *producer);

/* Runs the command in `words`. Returns a reply for the caller to free, or NULL. */
redisReply *producer_call(Producer *producer, const Span *words, size_t count, Problem *problem);

/* The same for a command on the queue's key that ends in `suffix`. */
redisReply *producer_call_on(Producer *producer, const char *command, const char *suffix,
                             const Span *arguments, size_t count, Problem *problem);

/* Pushes the messages in order, at one instant. After a failure, see `may_have_run`. */
bool producer_push(Producer *producer, const Span *messages, size_t count, Problem *problem);

/* Puts the oldest reply on the list `key` into `reply`, which is empty after silence. */
bool producer_pop(Producer *producer, const char *key, int64_t wait_ms, Buffer *reply,
                  Problem *problem);

bool producer_inspect(Producer *producer, QueueOverview *overview, Problem *problem);

/* The likely cause of a missing reply. */
void producer_explain_silence(Producer *producer, Problem *cause);
