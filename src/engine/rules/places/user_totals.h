/* The stored total of a user who has too many registrations to add up for each request. It is a
 * cache: it is dropped when the event's limits are, and made again when needed. */
#pragma once

#include "rules/needs.h"

struct User;

typedef struct UserTotalRow {
    const char *user_key;
    int64_t places;
    int64_t live;
    int64_t entered;
    const char *option_places; /* Lines of a number, a tab and an option. */
    const char *oldest;        /* Lines of a seq, a tab and a name. */
    int64_t listed_to;         /* `oldest` has every live registration up to this seq. */
} UserTotalRow;

/* Asks for the user's total, if the event has any. Once it arrives, it is added to their counts. */
bool user_totals_need(Context *context, Event *event, struct User *user);

/* Deletes the user's total when the batch is written. */
void user_totals_forget(Event *event, const char *key);

/* Whether this transaction may write any of the user's registrations, or their total. */
bool user_totals_may_have_changed(const Event *event, const char *key);

/* At the end of a transaction, in this order. */
bool user_totals_need_for_writing(Context *context, Event *event);
void user_totals_write(Context *context, Event *event);

/* For a recount: loads every total, and adds its user up anew. The next two then give how many
 * totals there are, and how many of those are wrong. */
bool user_totals_need_recount(Context *context, Event *event);
int64_t user_totals_count(const Event *event);
int64_t user_totals_count_wrong(Event *event);

void user_totals_drop(Context *context, Event *event);
