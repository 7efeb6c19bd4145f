/* What each user has, in an event that limits its users. It is added up from the user's
 * registrations on demand, so other events pay nothing. A user with too many for that gets a stored
 * total, which is a cache: it is dropped when the limits are, and made again when needed. */
#pragma once

#include "rules/places/options.h"
#include "rules/places/registrations.h"

/* The user's registrations that share a state, options and a wish. */
typedef struct {
    const char *user_key;
    int64_t state;
    const char *options;
    const char *wants;
    int64_t places;
    int64_t count;
} UserCountRow;

typedef struct {
    const char *user_key;
    int64_t seq;
    const char *name;
} ListedRow;

typedef struct {
    const char *user_key;
    int64_t places;
    int64_t live;
    int64_t entered;
    const char *option_places; /* Lines of a number, a tab and an option. */
    const char *oldest;        /* Lines of a seq, a tab and a name. */
    int64_t listed_to;         /* `oldest` has every live registration up to this seq. */
} UserTotalRow;

/* By a max_per_user, or by a lottery that is open or has entries. The options must be loaded. */
bool users_are_limited(const Context *context, const Event *event);

/* `key` may be NULL, which needs nothing. */
bool users_need(Context *context, Event *event, const char *key);

/* Once that is loaded. The places are those with an option, or with NULL all. */
int64_t users_places(Event *event, const char *key, const Option *option);
int64_t users_entries(Event *event, const char *key);

/* Gives the names of the user's oldest live registrations. */
Outcome users_list_oldest(Context *context, Event *event, const char *key, List *names);

/* Counts a registration's row in with a `sign` of 1, and out with -1. */
void users_count(Context *context, Event *event, Registration *registration, int64_t sign);

/* Deletes the user's stored total. */
void users_forget(Event *event, const char *key);

/* Whether this transaction may write any of the user's registrations, or their total. */
bool users_may_have_changed(const Event *event, const char *key);

/* At the end of a transaction, in this order. */
bool users_need_totals(Context *context, Event *event);
void users_write(Context *context, Event *event);

/* For a recount: loads every stored total, and adds its user up anew. Then the others give how many
 * totals there are, and how many of them are wrong. */
bool users_need_recount(Context *context, Event *event);
int64_t users_stored_totals(const Event *event);
int64_t users_wrong_totals(Event *event);

void users_drop_totals(Context *context, Event *event);
