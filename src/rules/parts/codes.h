/* A pool's codes: which is next, and who has which. The event's row says how far they are used up,
 * and the few below that mark that are free again are listed apart, so the next costs the same
 * however many went before. The event's arena owns them. */
#pragma once

#include "rules/parts/registrations.h"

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
    int64_t ordinal;
} ReturnedCodeRow;

typedef struct {
    CodeRow row;
    const CodeRow *stored; /* NULL if it is new, or has not changed. */
    bool is_changed;
    bool is_kept; /* Scratch space. */
    const Need *need;
} Code;

/* What becomes of the codes that a confirmed registration gives up. */
typedef enum {
    CODES_VOIDED,
    CODES_REUSED,
} CodeFate;

bool codes_need(Context *context, Event *event, Spelled code);
bool codes_need_each(Context *context, Event *event, List spelled_codes);

/* Once it is loaded. NULL if the pool has none such. */
Code *codes_find(Event *event, Spelled code);

/* Those that a registration's row names, and then the list of them. */
bool codes_need_listed(Context *context, Event *event, const char *ordinals);
List codes_listed(Event *event, const char *ordinals);

/* Asks for `count` more of the first free codes than the earlier calls of this round did. */
void codes_prefetch_free(Context *context, Event *event, int64_t count);

int64_t codes_free_count(const Event *event);
bool codes_have_expired(const Context *context, const Event *event);

/* By its own time, and not the pool's. */
bool code_has_expired(const Context *context, const Code *code);

/* Makes the codes fit a registration's next row: it keeps those that `next` names, as far as its
 * places go, and takes the next free ones for the rest once it is confirmed. */
Outcome codes_fit(Context *context, Event *event, const RegistrationRow *row, RegistrationRow *next,
                  CodeFate fate);

/* Adds those that the pool lacks, which must have been looked up. There is no undoing it. */
void codes_add(Context *context, Event *event, const Request *request, Reply *counts);
void codes_redeem(Context *context, Event *event, Code *code);
void codes_void_free(Context *context, Event *event, Code *code);

/* Ends the free codes whose time has come. */
Outcome codes_expire(Context *context, Event *event);

/* Once every free code is loaded, those that were deleted by hand leave the capacity, so that a
 * place that fits always finds its code. */
void codes_reconcile(Event *event);

void codes_write(Context *context, Event *event);
