/* A lottery, from the close of its entries. The event's requests wait while a stage works, so a
 * crash changes nothing:
 *
 *   hashing     reads all entries by name in one transaction, for the digest
 *   closed      waits for a seed
 *   ranking     stores each entry's sort key, a page in each transaction
 *   lining up   puts the entries in line in that order, a page in each transaction
 */
#pragma once

#include "rules/line/lottery_state.h"
#include "rules/places/registrations.h"
#include "rules/result.h"

typedef struct {
    int64_t stage; /* 0 while entries are open. */
    const char *done_to;
    const char *digest;
    const char *seed;
} LotteryRow;

typedef struct {
    int64_t seq;
    const char *name;
    int64_t priority;
} EntryRow;

typedef struct {
    const char *sort_key;
    int64_t registration_seq;
} RankRow;

typedef struct {
    RegistrationRow registration;
    const char *sort_key;
} RankedEntryRow;

bool lottery_need(Context *context, Event *event);

/* All zero if the event has no lottery, or its entries are open. */
const LotteryRow *lottery_row(const Event *event);

/* For a set_event: refuses a close that cannot move, and turns the waitlist on in `next`. */
Result lottery_check_settings(const Context *context, const Event *event,
                              const EventSettings *stated, EventSettings *next);

/* Makes a missing row anew. A drawn lottery stays drawn, and any other starts from its close. */
void lottery_recount(Event *event);

/* Gives a closed lottery its seed. The event's later requests wait for the draw. */
void lottery_draw(Event *event, const char *seed);

/* Whether this transaction has the digest to make, and so reads every registration. */
bool lottery_is_hashing(const Context *context, const Event *event);

/* Does the work of the stage that is due. */
Outcome lottery_advance(Context *context, Event *event);

/* When the lottery next has work: now or earlier, at the close, or NONE. */
int64_t lottery_due_ms(const Context *context, const Event *event);

void lottery_write(Context *context, Event *event);
