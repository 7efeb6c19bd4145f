/* A lottery, from the close of its entries. Each stage goes through the entries a page to a
 * transaction, and the event's requests wait meanwhile, so a crash changes nothing:
 *
 *   hashing     reads them by name, for the digest
 *   closed      waits for a seed
 *   ranking     stores each one's sort key
 *   lining up   has them join the line in that order
 */
#pragma once

#include "rules/line/lottery_state.h"
#include "rules/places/registrations.h"
#include "rules/result.h"

typedef struct {
    int64_t stage; /* 0 while entries are open. */
    const char *done_to;
    const char *hash_state;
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

/* All zero if there is none, or its entries are open. */
const LotteryRow *lottery_row(const Event *event);

/* For a set_event: refuses a close that cannot move, and turns the waitlist on in `next`. */
Result lottery_check_settings(const Context *context, const Event *event,
                              const EventSettings *stated, EventSettings *next);

/* Gives a closed lottery its seed. The event's later requests wait for the draw. */
void lottery_draw(Event *event, const char *seed);

/* Does what is due. */
Outcome lottery_advance(Context *context, Event *event);

/* When it next has work: now or earlier, at the close, or NONE. */
int64_t lottery_due_ms(const Context *context, const Event *event);

void lottery_write(Context *context, Event *event);
