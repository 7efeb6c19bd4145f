/* Making replies out of how things stand. They live in the context's arena. */
#pragma once

#include "rules/parts/registrations.h"
#include "rules/parts/room.h"

/* How a request's rule ends. */
typedef struct {
    Outcome outcome;
    Reply *reply; /* Exactly if it is DECIDED. */
} Result;

static inline Result decided(Reply *reply)
{
    return (Result){DECIDED, reply};
}

static inline Result needs_rows(void)
{
    return (Result){NEEDS_ROWS};
}

/* With a message it is a refusal, and with NULL a success. */
Reply *reply_new(const Event *event, Status status, const char *message);
Reply *reply_invalid(const Event *event, const char *field, const char *message);

/* `ask` is what it could not have. */
Reply *reply_full(Context *context, Event *event, Ask ask, Shortage shortage);

/* With `available` alone. */
Reply *reply_full_of(const Event *event, const Option *option, const char *message);

Reply *reply_event(Context *context, Event *event);
Result reply_registration(Context *context, Event *event, const Registration *registration);

/* For one that has just joined the line, whose position is known however long that is. */
Result reply_joined(Context *context, Event *event, const Registration *registration);

/* Refusals that also describe the registration. */
Reply *reply_refusal_of(Context *context, const Event *event, const Registration *registration,
                        Status status, const char *message);
Reply *reply_wrong_state(Context *context, const Event *event, const Registration *registration,
                         const char *message);

/* Sends a notice that describes the registration. */
Outcome reply_notify(Context *context, Event *event, const Registration *registration,
                     const char *type);
