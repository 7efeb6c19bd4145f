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
    int64_t before_ms;       /* These two are for `archive`. */
    int64_t takes_sales;
} OperationRow;

typedef struct {
    NeedKind kind;

    /* Set one of these. An item is either a copy of a row of this size, or what `receive` adds to
     * the List that owns the need. */
    size_t row_bytes;
    RowReceiver *receive;

    /* Optional: asks for what else handling an item takes. */
    bool (*need)(Context *context, Event *event, void *item);
    Outcome (*handle)(Context *context, Event *event, OperationRow *operation, void *item);

    /* The query skips registrations that it does not want. So each page is limited to a range of
     * seqs, which bounds the rows that it reads. */
    bool searches;
} Stage;

/* A kind of operation. How far one has got is stored, so a new stage goes at the end. */
typedef struct {
    const char *op;
    int64_t first_stage; /* The number that is stored for `stages[0]`. */
    const Stage *stages;
    int64_t stage_count;

    /* Optional: fills in what picks this operation's rows, such as the user who is erased. */
    void (*narrow)(const OperationRow *operation, Need *page);

    /* Optional: adds to the reply, after the last stage. */
    void (*finish)(Event *event, const OperationRow *operation, Reply *reply);

    /* If set, the waiting requests' rows are not prefetched while the operation runs. To add a user
     * up again in each of its transactions could cost more than the operation does. */
    bool skips_prefetching;
} OperationKind;
