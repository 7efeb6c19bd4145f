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
    CODE_EXPIRED, /* Before it went out. */
} CodeState;

typedef struct {
    int64_t ordinal;
    const char *key;
    const char *spelling;
    int64_t state;
    int64_t registration_seq;
    int64_t redeemed_ms;
    int64_t expires_ms;
    const char *registration; /* Its name, which is only ever read. */
} CodeRow;

typedef struct {
    CodeRow row;
    const CodeRow *stored; /* NULL if it is new, or has not changed. */
    bool is_changed;
    bool is_kept; /* Scratch space. */
    const Need *need;
} Code;

bool code_rows_need(Context *context, Event *event, Spelled code);
bool code_rows_need_each(Context *context, Event *event, List spelled_codes);

/* Once it is loaded. NULL if the pool has none such. */
Code *code_rows_find(Event *event, Spelled code);

/* Those that a registration's row names, and then the list of them. */
bool code_rows_need_listed(Context *context, Event *event, const char *ordinals);
List code_rows_listed(Event *event, const char *ordinals);

/* Its state is CODE_MISSING until it is loaded. */
Code *code_rows_at(Event *event, int64_t ordinal);

/* For needs that load codes. A copy that is there already is kept, as it may have changed. */
Code *code_rows_keep(Event *event, const CodeRow *row);
void code_rows_receive(Context *context, const Need *need, const void *row);

/* The pool's next ordinal, with no state yet. There is no undoing it. */
Code *code_rows_add(Event *event, Spelled text);
