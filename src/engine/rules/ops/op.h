/* What an op declares. The files beside this one define those of every event, each kind's folder
 * has its own, and ops.c lists them all. */
#pragma once

#include "rules/fields.h"
#include "rules/places/describe.h"

/* The event has caught up with the clock. After any result but a success, the caller undoes the
 * journal. */
typedef Result Rule(Context *context, Event *event, const Request *request);

/* The same for an op that is made of steps. There is an event for each leaf of the whole request.
 */
typedef Result StepsRule(Context *context, Event **events, const Request *request);

typedef enum {
    OP_MAY_BE_STEP = 1,
    OP_ONLY_READS = 2, /* So it is not remembered. */
    OP_MAY_CREATE_EVENT = 4,
    OP_MAY_REGISTER = 8,    /* Under its own id, unless it names a registration. */
    OP_IS_LONG = 16,        /* Its success only begins an operation. */
    OP_CHOOSES_STEPS = 32,  /* It keeps only some of its steps, so their replies have `step`. */
    OP_MAY_BE_DRY_RUN = 64, /* The journal undoes all that it does. OP_MAY_BE_STEP implies this. */
    /* Its success gives the event work of its own, and is answered once that is done. */
    OP_ANSWERS_AFTER_UPKEEP = 128,
    OP_HAS_NO_EVENT = 256,
} OpFlag;

struct OrderCall;

typedef struct OpRules {
    const char *name;
    unsigned flags;
    FieldSet fields; /* Besides those that every request has. */
    FieldSet required;

    /* Optional: checks the fields against each other, and fills in defaults. Returns a fault whose
     * `field` is NULL if all is well. */
    Fault (*complete)(Request *request);

    /* Optional: asks for the rows that it will likely need. It is called again as they arrive. */
    void (*prefetch)(Context *context, Event *event, const Request *request);

    Rule *decide;
    Rule *replay; /* How things stand now, for a success that comes again. */

    /* Optional: whether, as a step, it takes or confirms places, which may lapse. */
    bool (*takes_places)(const Request *request);

    /* An op that is made of steps has this in place of `decide` and `replay`. */
    StepsRule *decide_steps;

    /* Optional: the same as `complete`, for each of its steps once that has been read. */
    Fault (*complete_step)(const Request *request, Request *step);

    const char *fingerprint_tag; /* Stored fingerprints start with it. */

    /* An op about an order has this in place of `decide` and `replay`. */
    Result (*decide_order)(const struct OrderCall *call);
} OpRules;

#define ORDER_FIELDS (FIELD(ORDER) | FIELD(ORDER_ONLY_IF))

static inline bool op_has_steps(const OpRules *op)
{
    return op->decide_steps != NULL;
}

/* Whether a request of this op must name one event. */
static inline bool op_has_event(const OpRules *op)
{
    return !op_has_steps(op) && !(op->flags & OP_HAS_NO_EVENT);
}

static inline bool op_may_register(const Request *leaf)
{
    return leaf->rules->flags & OP_MAY_REGISTER && !request_names_registration(leaf);
}

static inline Fault no_fault(void)
{
    return (Fault){0};
}

static inline bool always_takes_places(const Request *request)
{
    (void)request;
    return true;
}

/* The rule or replay of an op that answers with nothing but `ok`. */
static inline Result say_ok(Context *context, Event *event, const Request *request)
{
    (void)context, (void)request;
    return decided(reply_new(event, STATUS_OK, NULL));
}

/* The replay of an op that answers with the event's fields. */
static inline Result replay_event(Context *context, Event *event, const Request *request)
{
    (void)request;
    return describe_event(context, event);
}
