/* Statements that pick rows by event and key, in one of two forms:
 *
 *     HEAD event_id=1 AND KEY IN (a,b,...) TAIL
 *     HEAD (event_id,KEY) IN ((1,a),(2,b),...) TAIL */
#pragma once

#include "store/sql/statements.h"

/* The most keys in one statement. Past a few thousand the optimizer gives up, and scans. */
#define LOOKUP_KEYS 1000

/* Set the fields before `event_id`, and zero the rest. */
typedef struct {
    Statements *statements;
    const char *head;
    const char *event_column;
    const char *key; /* One column, or several with commas between them. */
    bool mixes_events;
    const char *tail; /* Or NULL. */
    RowHandler *on_row;
    void *context;

    int64_t event_id;
    size_t key_count;
    size_t list_start; /* Where the list of keys starts in the SQL. */
} Lookup;

/* Whether the second form is the cheaper one. */
bool lookup_should_mix(size_t key_count, size_t event_count);

/* Returns the buffer for the caller to add one key's values to. An event's keys come together. */
Buffer *lookup_next(Lookup *lookup, int64_t event_id);
void lookup_end(Lookup *lookup);
