/* The codes of a pool that a transaction has met, found by their text or their ordinal. There is
 * one copy of each, however it was loaded. The event's arena owns them. */
#pragma once

#include "rules/places/registrations.h"

/* The numbers are those of the SQL column. */
typedef enum {
    CODE_MISSING, /* Not loaded yet, or deleted by hand. */
    CODE_FREE,
    CODE_ISSUED,
    CODE_REDEEMED,
    CODE_VOID,
    CODE_HELD,
    CODE_EXPIRED, /* It expired while it was free. */
} CodeState;

typedef struct {
    int64_t ordinal;
    const char *key;
    const char *spelling;
    int64_t state;
    int64_t registration_seq;
    int64_t redeemed_ms;
    int64_t expires_ms;
    const char *registration; /* The registration's name. It is read, and never written. */
} CodeRow;

typedef struct {
    CodeRow row;
    const CodeRow *stored; /* NULL if it is new, or has not changed. */
    bool is_changed;
    bool is_kept; /* A mark that codes.c sets while it compares two lists of codes. */
    const Need *need;
} Code;

bool code_rows_need(Context *context, Event *event, Spelled code);
bool code_rows_need_each(Context *context, Event *event, List spelled_codes);

/* The code must have been asked for and loaded. NULL if the pool lacks it. */
Code *code_rows_find(Event *event, Spelled code);

/* Ask for, and then list, the codes that a registration's row names by their ordinals. */
bool code_rows_need_listed(Context *context, Event *event, const char *ordinals);
List code_rows_listed(Event *event, const char *ordinals);

/* Never NULL: the code's state is CODE_MISSING until its row is loaded. */
Code *code_rows_at(Event *event, int64_t ordinal);

/* For needs that load codes. A copy that is there already is kept, as it may have changed. */
Code *code_rows_keep(Event *event, const CodeRow *row);
void code_rows_receive(Context *context, const Need *need, const void *row);

/* Adds a code with the pool's next ordinal, and no state yet. There is no undoing it. */
Code *code_rows_add(Event *event, Spelled text);
