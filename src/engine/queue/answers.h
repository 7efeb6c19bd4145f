/* Answers on their way to Redis, gathered by list so that each list costs one LPUSH and one EXPIRE.
 *
 * A list that Redis refuses stops nothing: its messages go to the rejected list instead. The
 * Answers keep a copy of each answer until Redis has taken it. */
#pragma once

#include "base/outage.h"
#include "queue/session.h"

typedef struct AnswerCall AnswerCall;

/* Zero all but the first three fields, which are borrowed. */
typedef struct {
    RedisSession *session;
    const char *prefix;
    ReplyHandler *on_reply; /* Must pass each reply of this lease on to answers_take_reply(). */

    AnswerCall *gathering;
    AnswerCall *sent; /* Oldest first. */
    size_t count;     /* Of all that are not yet acknowledged. */
    size_t bytes;
    uint64_t rejected_count;
    Outage rejected_list;
} Answers;

/* The reply goes to `reply_to`, or if that is NULL to the list named after `id`. */
void answers_add_reply(Answers *answers, uint64_t number, const char *id, const char *reply_to,
                       Span json);
void answers_add_rejection(Answers *answers, uint64_t number, const char *reason, Span message);

/* Sends what has gathered. */
void answers_send(Answers *answers);

/* Returns true if the error refuses only reply keys of the oldest call. That call's lists have then
 * been sent again one by one, or rejected. */
bool answers_take_error(Answers *answers, const char *error);

/* Takes any other reply to the oldest call. Returns why the connection must fail, or NULL. */
const char *answers_take_reply(Answers *answers, const redisReply *reply);

/* Drops all answers, when the lease has ended. Their messages are still in flight. */
void answers_forget(Answers *answers);
