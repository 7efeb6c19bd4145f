/* Getting requests decided, as a careful producer does: after `busy`, silence or a lost connection
 * the same ids are pushed again. Every call blocks.
 *
 * Requests that are asked together are pushed at one instant, and pushed again together and in
 * their order, so they are decided in that order. Their replies come on a list that is new for each
 * such group, so none is stale. A refusal that the daemon does not remember is an answer only when
 * no other push of its request is under way.
 *
 * A RetryingClient owns its requests until they have been asked. */
#pragma once

#include "producer/producer.h"
#include "protocol/member.h"

#define MAX_PENDING_REQUESTS 1000

typedef struct {
    const char *id; /* NULL if any reply will do, because the request has no usable id. */
    Buffer message;
    bool is_decided;
    bool is_awaited;           /* It was pushed, and no answer or `busy` has come back since. */
    unsigned unanswered_count; /* Of its pushes that name the present reply list. */
} PendingRequest;

typedef struct {
    Producer producer;
    int64_t patience_ms;   /* How long it goes on with nothing decided. */
    const char *reply_key; /* Of the group that is being gathered. */
    bool shares_reply_key; /* See client_use_reply_key(). */
    PendingRequest *requests;
    size_t count;
    bool order_was_lost; /* One was `busy`, yet one behind it was decided. */
    Buffer busy_reply;   /* After a failure: the last reply, if that was `busy`. */
    Arena arena;         /* Lasts as long as the group. */

    /* Optional, for requests that take long: asked during a silence, with the visitor's context. */
    bool (*has_progressed)(void *context);
} RetryingClient;

/* A request's final reply. All of it lasts only for the call. */
typedef struct {
    size_t index; /* Of its request in the group. */
    const char *text;
    const cJSON *json;
} Answer;

/* Returns whether to go on. */
typedef bool (*AnswerVisitor)(const Answer *answer, void *context, Problem *problem);

void client_init(RetryingClient *client, const RedisConfig *config, int64_t patience_ms);
void client_close(RetryingClient *client);

/* Adds a request that the caller writes whole, with this id and with `reply_key` as reply_to. */
Buffer *client_add_message(RetryingClient *client, const char *id);

/* Starts a request with a new id. The caller adds its other members and the closing brace. */
Buffer *client_add(RetryingClient *client, const char *op, const char *event);

/* Listens on a list that others may read later. Silence then brings no second push, which would
 * leave a second reply there. */
void client_use_reply_key(RetryingClient *client, const char *key);

/* Returns true once `visit` has had an answer to each request, and then starts a new group. */
bool client_ask(RetryingClient *client, AnswerVisitor visit, void *context, Problem *problem);

bool answer_has_status(const Answer *answer, const char *status);

/* Fails with the daemon's own words unless the status is `ok`. */
bool answer_check_ok(const Answer *answer, Problem *problem);

/* EXIT_SUCCESS, EXIT_REFUSED, or EXIT_TROUBLE for no decision. */
int answer_exit_status(const Answer *answer);
