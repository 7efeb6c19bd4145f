/* What an operation is made of: stages, each of which handles one kind of row, a page at a time. */
#pragma once

#include "rules/needs.h"

/* Which registrations an operation cancels. The numbers are stored. */
typedef enum {
    CANCELS_NONE,
    CANCELS_ALL,
    CANCELS_UNCONFIRMED, /* The confirmed ones lose only their wishes. */
} Cancels;

typedef struct {
    const char *op;
    const char *request_id;
    int64_t fingerprint;
    const char *user_key; /* Whom an erasure erases. */
    int64_t cancels;      /* A Cancels. */
    int64_t stage;
    int64_t done_to;
    int64_t done_count;
    const char *done_to_key; /* In place of `done_to`, where a stage goes by a text. */
    int64_t before_ms;       /* These two are an archiving's. */
    int64_t takes_sales;
} OperationRow;

typedef struct {
    NeedKind kind;

    /* One of the two: an item is a copy of a row, or what `receive` adds to the need's List. */
    size_t row_bytes;
    RowReceiver *receive;

    /* Optional: asks for what else handling an item takes. */
    bool (*need)(Context *context, Event *event, void *item);
    Outcome (*handle)(Context *context, Event *event, OperationRow *operation, void *item);

    /* Its query passes over registrations that it does not want, so a page gets a range of them. */
    bool searches;
} Stage;

/* A kind of operation. How far one has got is stored, so a new stage goes at the end. */
typedef struct {
    const char *op;
    int64_t first_stage; /* The number that is stored for the first. */
    const Stage *stages;
    int64_t stage_count;

    /* Optional: adds to the need for a page what tells the operation's own rows. */
    void (*narrow)(const OperationRow *operation, Need *page);

    /* Optional: adds to the reply, after the last stage. */
    void (*finish)(Event *event, const OperationRow *operation, Reply *reply);

    /* The rows of the requests that wait are not asked for meanwhile, because adding up a user
     * again in each transaction could cost more than the operation. */
    bool skips_prefetching;
} OperationKind;
