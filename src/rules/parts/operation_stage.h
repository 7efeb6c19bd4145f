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
    const char *user_key; /* Whom it erases; or NULL, and it cancels every registration. */
    int64_t cancels;      /* A Cancels. */
    int64_t stage;
    int64_t done_to;
    int64_t done_count;
} OperationRow;

/* `receive` adds an item to the List that owns the need. `need` asks for what else it takes. */
typedef struct {
    NeedKind kind;
    RowReceiver *receive;
    bool (*need)(Context *context, Event *event, void *item);
    Outcome (*handle)(Context *context, Event *event, OperationRow *operation, void *item);
} Stage;
