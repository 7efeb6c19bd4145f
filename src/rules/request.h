/* A well-formed request, with its spellings made uniform and its constant defaults filled in. It
 * lives in the arena that it was parsed into, and does not change. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"
#include "rules/terms.h"

typedef enum {
    OP_REGISTER,
    OP_HOLD,
    OP_CONFIRM,
    OP_EXTEND,
    OP_RELEASE,
    OP_CANCEL,
    OP_REDEEM,
    OP_GET_REGISTRATION,
    OP_GET_CODE,
    OP_GET_EVENT,
    OP_SET_EVENT,
    OP_RESTOCK,
    OP_ADD_CODES,
    OP_ALL,
    OP_UNKNOWN, /* Only in a malformed request. */
    OP_COUNT
} Op;

/* A user or a code. Which form it compares by is up to the event. */
typedef struct {
    const char *spelling; /* Trimmed. NULL if there is none. */
    const char *folded;
} Spelled;

typedef struct {
    const char *name;
    int64_t capacity;
} OptionLimit;

typedef struct {
    Terms terms;
    List options; /* OptionLimit, sorted by name. */
} EventChange;

typedef struct Request {
    Op op;
    bool wait;
    bool late;
    const char *id; /* In a step: the name of the registration that it would make. */
    const char *event;
    int64_t deadline_ms; /* Or NONE. */

    /* Numbers that are absent and have no constant default are 0. */
    int64_t quantity;
    int64_t min_quantity;
    int64_t seconds;
    int64_t keep;
    const char *registration;
    const char *producer;
    Spelled user;
    Spelled code;
    List options;             /* Names, sorted, each once. */
    const char *options_json; /* The same as a JSON array, or NULL if there are none. */
    const char *data;         /* Compact JSON. */
    uint64_t data_hash;       /* The same for equal values, whatever the order of their keys. */
    EventChange *change;
    List codes; /* Spelled. */

    /* Request: the steps of an `all`. Any other request is its own one part. */
    List parts;
} Request;

const char *op_name(Op op);
bool op_is_step(Op op);
bool op_changes(Op op);

/* Whether it may make a registration named by its id. */
bool op_registers(Op op);

/* Its share of BATCH_WEIGHT. */
uint32_t request_weight(const Request *request);
