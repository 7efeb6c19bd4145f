/* The rules' only output besides replies. The changes say what happened, in order, and become the
 * feed. The writes are the rows that must be stored as a result. The context's arena owns both. */
#pragma once

#include "rules/context.h"
#include "rules/state.h"

typedef enum {
    CHANGE_REGISTRATION,
    CHANGE_EVENT,
    CHANGE_CODE,
    CHANGE_ARCHIVE, /* The feed calls it a change of the event. */
} ChangeType;

typedef struct {
    Event *event;
    ChangeType type;
    int64_t number;
    const char *cause;
    const char *request_id;
    int64_t available;

    /* For a registration. */
    const char *registration;
    State state, was;
    int64_t quantity;
    const char *options_json;
    const char *order, *line;

    /* For an archiving. */
    int64_t before_ms;
    bool takes_sales;
} Change;

/* What an erasure takes out of a notice. One that names another user keeps that name. */
typedef enum {
    ERASED_NOTHING,
    ERASED_DATA,
    ERASED_USER_AND_DATA
} Erased;

typedef struct {
    const char *queue;
    int64_t number;
    const char *json;          /* The provider makes it from `type` and `reply`. */
    const char *data_user_key; /* As in the registration. */

    const char *type;
    const Reply *reply;
    const char *user; /* The provider reads these two from `json`. */
    const char *registration;
    Erased erased; /* The provider takes that out of `json`. */
} NoticeRow;

/* The store writes the tables in this order. */
typedef enum {
    TABLE_REGISTRATIONS,
    TABLE_RECORDS,
    TABLE_CARTS,
    TABLE_FORMER_USERS,
    TABLE_NOTICE_OWNERS,
    TABLE_ORDERS,
    TABLE_ORDER_RECORDS,
    TABLE_OPTIONS,
    TABLE_USER_TOTALS,
    TABLE_TIMERS,
    TABLE_LANES,
    TABLE_WAITERS,
    TABLE_CODES,
    TABLE_RETURNED_CODES,
    TABLE_CODE_TIMERS,
    TABLE_RUNS,
    TABLE_SEATS,
    TABLE_TAKEN_SEATS,
    TABLE_SEAT_GAPS,
    TABLE_LOTTERIES,
    TABLE_RANKS,
    TABLE_OPERATIONS,
    TABLE_RESTOCKS,
    TABLE_NOTICES,
    TABLE_DELETED_EVENTS,
    TABLE_EVENTS,
    TABLE_COUNT
} TableId;

/* Within a table, the store makes the writes in this order. */
typedef enum {
    WRITE_CLEAR, /* Deletes all of the event's rows. */
    WRITE_DELETE,
    WRITE_UPDATE,
    WRITE_INSERT,
    WRITE_MEND, /* Ends the rows whose registration was deleted by hand. */
    WRITE_KIND_COUNT
} WriteKind;

typedef struct {
    TableId table;
    WriteKind kind;
    Event *event;
    const void *row;    /* Of the table's row type. */
    const void *stored; /* For an update: the row as it was, or NULL to write every column. */
} Write;

/* Adds a change under the event's next number, with the context's cause and what is available
 * now. */
Change *changes_add(Context *context, Event *event, ChangeType type);

void changes_write(Context *context, Write write);

/* Writes whatever turns `stored` into `row`. Either is NULL where there is no such row. */
void changes_write_row(Context *context, Event *event, TableId table, const void *row,
                       const void *stored);

/* Adds a notice. It goes to the queue that the event has when the transaction ends. */
void changes_notify(Context *context, Event *event, const char *type, const Reply *reply,
                    const char *data_user_key);
