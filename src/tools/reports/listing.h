/* The rows that `export` prints. Every call blocks, and none takes a lock. */
#pragma once

#include "store/client/query.h"

typedef enum {
    COLUMN_TEXT,
    COLUMN_EXACT_TEXT, /* A reader must be able to get it back from CSV, byte for byte. */
    COLUMN_JSON,
    COLUMN_TIME,       /* Milliseconds since 1970. */
    COLUMN_ROW_NUMBER, /* The caller counts the rows, from 1. */
} ListingColumnKind;

typedef struct {
    const char *name;
    ListingColumnKind kind;
    const char *sql;
} ListingColumn;

/* The rows of one event, in order. */
typedef struct {
    const ListingColumn *columns; /* Ends at one without a name. */
    const char *source;           /* It may have ?s for the event once or twice. */
} Listing;

extern const Listing ROSTER_LISTING;
extern const Listing FULL_ROSTER_LISTING;
extern const Listing CODE_LISTING;
extern const Listing SEAT_LISTING;
extern const Listing ORDER_LISTING;       /* It takes no event. */
extern const Listing EVENT_ORDER_LISTING; /* The parts that one event serves. */
extern const Listing ENTRY_LISTING;       /* A lottery before its draw. */
extern const Listing ENTRY_OUTCOME_LISTING;
extern const Listing DRAW_LISTING;
extern const Listing DRAW_OUTCOME_LISTING;

/* The kind of an event, which decides the listings that can be asked for. */
typedef struct {
    bool exists;
    bool is_pool;
    bool is_seated;
    bool is_lottery;
    bool has_digest;
    bool has_ranks;
} EventFacts;

/* Fails if there is no such event. */
bool listing_read_facts(MYSQL *mysql, const char *event, EventFacts *facts, Problem *problem);

/* Readies the session for long lists, and then adds the SELECT of the columns to `sql`. */
bool listing_start_query(MYSQL *mysql, const ListingColumn *columns, Buffer *sql, Problem *problem);

/* Streams one snapshot of the rows, holding one at a time. */
bool listing_stream(MYSQL *mysql, const Listing *listing, const char *event, RowVisitor visit,
                    void *context, Problem *problem);
