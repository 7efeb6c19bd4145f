/* Believing the rows rather than the tallies: for events with `recount`, and `headcount check`. */
#pragma once

#include "rules/needs.h"

/* The live registrations that agree in the first five members, added up. */
typedef struct {
    int64_t state;
    const char *options;
    const char *wants;
    int64_t sits_apart;
    int64_t quantity;
    int64_t count;
    int64_t first_turn;
    int64_t redeemed; /* Added up, each at most its quantity. */
} CountRow;

typedef struct {
    const char *what;
    const char *of; /* The option, or the waiters' options; or NULL. */
    int64_t recorded;
    int64_t counted;
} Difference;

/* Whether recounting the event takes long enough to hold up the other events of a transaction. */
bool recount_is_slow(const Event *event);

/* Loads the counts, a bounded part in each round. The options and lanes must be loaded. */
bool recount_need(Context *context, Event *event);

/* Makes the tallies agree with the counts. It does so once, before anything else changes. */
void recount_apply(Context *context, Event *event);

/* A list of Difference: what recount_apply() has corrected. */
List recount_differences(const Event *event);

/* The rest is for the kinds, which count their own items. */

/* Asks for the next range of the numbers up to `last`, as far as this round has room for it. */
bool recount_need_range(Context *context, const Need **page, Need need, int64_t last);

/* Adds each row to the SumsRow that owns the need. */
RowReceiver recount_receive_sums;

/* Corrects what is recorded, and notes the difference. Returns whether there was one. */
bool recount_mend(Event *event, const char *what, const char *of, int64_t *recorded,
                  int64_t counted);
