/* What the commands read from the database. Every call blocks, and none takes a lock. */
#pragma once

#include "base/list.h"
#include "rules/reply.h"
#include "store/client/query.h"
#include "store/client/session.h"

/* How full an event or an option is. */
typedef struct {
    const char *name;
    int64_t capacity; /* Or NONE. */
    Tally tally;
    int64_t waiting; /* Only for an event. */
    List options;    /* Of Fill, by name. Only for an event. */
} Fill;

/* Owns its events through its arena. */
typedef struct {
    List events; /* Of Fill, by name. */
    int64_t events_left_out;
    Arena arena;
} EventFills;

typedef enum {
    COLUMN_TEXT,
    COLUMN_JSON,
    COLUMN_TIME, /* Milliseconds since 1970. */
} ColumnKind;

typedef struct {
    const char *name;
    ColumnKind kind;
    const char *sql;
} Column;

/* The rows of one event, as in a view, but in the order in which they were made. */
typedef struct {
    const Column *columns; /* Ends at one without a name. */
    const char *source;
} Listing;

extern const Listing ROSTER_LISTING;
extern const Listing CODE_LISTING;

/* Opens a session for reading, and checks its schema. After a failure none is open. */
bool listing_open(Session *session, const DatabaseConfig *config, Problem *problem);

/* Fills zeroed `fills` with the first `limit` events, or with `event` alone, which must exist. */
bool listing_fill(MYSQL *mysql, const char *event, int64_t limit, EventFills *fills,
                  Problem *problem);

/* Fails if there is no such event. */
bool listing_is_pool(MYSQL *mysql, const char *event, bool *is_pool, Problem *problem);

/* Streams one snapshot of the rows, holding one at a time. */
bool listing_stream(MYSQL *mysql, const Listing *listing, const char *event, RowVisitor visit,
                    void *context, Problem *problem);
