/* How a request's rule ends, and how each of its checks does. Replies live in the event's arena. */
#pragma once

#include "rules/context.h"
#include "rules/state.h"

typedef struct {
    Outcome outcome;
    Reply *reply; /* Exactly if it is DECIDED. */
} Result;

static inline Result passed(void)
{
    return (Result){PASSED};
}

static inline Result decided(Reply *reply)
{
    return (Result){DECIDED, reply};
}

static inline Result needs_rows(void)
{
    return (Result){NEEDS_ROWS};
}

static inline bool result_is(Result result, Status status)
{
    return result.outcome == DECIDED && result.reply->status == status;
}

/* Goes on if the check passed. Otherwise the check's result is that of the whole function. */
#define PASS_OR_RETURN(check)          \
    do {                               \
        Result checked = (check);      \
        if (checked.outcome != PASSED) \
            return checked;            \
    } while (0)

/* With a message it is a refusal, and with NULL a success. */
Reply *reply_new(const Event *event, Status status, const char *message);

Result refuse(const Event *event, Status status, const char *message);
Result refuse_invalid(const Event *event, const char *field, const char *message);
