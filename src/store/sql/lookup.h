/* Statements that pick rows by event and key, for many events at once:
 *
 *     HEAD((event_id=1 AND KEY IN (...)) OR (event_id=2 AND KEY IN (...)))TAIL */
#pragma once

#include "store/sql/statements.h"

/* In one statement. Past a few thousand the optimizer gives up, and scans. */
#define LOOKUP_KEYS 1000

/* Set the first six, and zero the rest. */
typedef struct {
    Statements *statements;
    const char *head;
    const char *condition; /* For sql_add(), with the event's id: "event_id=?n AND name". */
    const char *tail;
    RowHandler *on_row;
    void *context;
    int64_t event_id;
    size_t event_count;
    size_t key_count;
} Lookup;

/* Returns the buffer for the caller to add one key to. */
Buffer *lookup_next(Lookup *lookup, int64_t event_id);
void lookup_end(Lookup *lookup);
