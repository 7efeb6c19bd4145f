/* What every rule works with besides its event: the time, memory, undo, a budget, and the lists of
 * what it asks for and what it did. The batch owns it, and its arena owns all that rules make. */
#pragma once

#include "base/list.h"
#include "rules/journal.h"
#include "rules/limits.h"

/* How a rule ends. */
typedef enum {
    PASSED, /* A check found nothing wrong, and its rule goes on. */
    DECIDED,
    NEEDS_ROWS,    /* It has asked for them. Its caller undoes the journal, and runs it again. */
    NEEDS_COMMIT,  /* What it did stands, and the next transaction goes on from there. */
    OUT_OF_BUDGET, /* This transaction has no room for it. */
} Outcome;

/* The most work that one transaction may do. The event loop does nothing else while a batch is
 * decided, and all of the batch is in memory. */
typedef struct {
    int64_t rows;        /* Loaded. Half of them may be loaded ahead of need. */
    int64_t maintenance; /* Expiries, promotions, and the like. */
    int64_t bytes;       /* Of the arena, and of replies once they are written out. */
    int64_t searching;   /* Things looked at in memory, such as the lanes that are walked. */
} Budget;

#define USUAL_BUDGET ((Budget){40000, 2000, 16 * MIB, 400000})

/* Why things are changing. */
typedef struct {
    const char *name;       /* An op, "expiry", "promotion" or "draw". */
    const char *request_id; /* NULL unless it is an op. */
    int64_t fingerprint;
} Cause;

typedef struct {
    Arena arena;
    int64_t now_ms;
    const char *queue;   /* The prefix that the requests came by. */
    uint8_t entropy[16]; /* Random bytes, for lotteries and tickets. */

    Journal journal;
    Budget budget;
    Budget spent; /* Rules change these two only through the functions below, and those of
                   * needs.h. */
    bool has_progressed;
    uint32_t round;       /* Of deciding. Rows are loaded between two rounds. */
    int64_t counted_rows; /* What the recounts of this round have asked the provider to read. */
    int64_t event_bytes;  /* Of the events' own rows. Half of the rest may be loaded ahead. */
    int64_t event_count;  /* How many events share the budget. */

    List needs;            /* Need: asked for, and not yet loaded. */
    uint64_t needed_kinds; /* A bit for each NeedKind that it has ever asked for. */
    List changes;          /* Change, in order. */
    List writes; /* Write. A row that may change again is added only when the batch ends. */
    Cause cause;
    bool is_dry_run;       /* The request will be undone, so its reply must show no secret. */
    int64_t shown_options; /* How many the reply to this request lists so far, in all its steps. */

    /* If set, ids are not looked up before deciding, since nearly all are new. A unique key, or a
     * need that is left when the batch ends, catches a repeat. That sets `assumed_wrongly`, and the
     * batch must be thrown away. */
    bool assumes_new_ids;
    bool assumed_wrongly;
    bool met_unexpected_repeat;

    struct Carts *carts;   /* NULL until it has met one. */
    struct Orders *orders; /* The same. */
    Buffer scratch;
} Context;

/* These change a field so that the journal can take it back. A rule may do without them only once
 * nothing can refuse it or make it run again; its functions then say that there is no undoing them.
 */
#define SAVE(context, field) journal_save(&(context)->journal, &(field), sizeof(__typeof__(field)))
#define SET(context, field, value) (SAVE(context, field), (void)((field) = (value)))
#define ADD(context, field, amount) SET(context, field, (field) + (amount))
#define APPEND(context, list, item) \
    (SAVE(context, list), list_append(&(list), &(context)->arena, item))

/* Ends one piece of work: keeps it if it was decided or needs a commit, and otherwise undoes it. */
Outcome context_settle(Context *context, Outcome outcome);

/* As context_settle(), for one expiry, promotion or the like, which it counts against the
 * budget. */
Outcome context_settle_maintenance(Context *context, Outcome outcome);

/* Loaded rows, memory and settled work count against the budget by themselves. Rules report any
 * other work with this. */
void context_spend(Context *context, Budget amounts);
int64_t context_spent_bytes(const Context *context);

/* Whether the budget is used up. It never is before the transaction has done or asked for
 * something, so that each one gets somewhere. */
bool context_is_spent(const Context *context);
int64_t context_maintenance_left(const Context *context);
bool context_may_prefetch(const Context *context);

/* A copy of the scratch buffer's text, in the arena. */
const char *context_keep_scratch(Context *context);
