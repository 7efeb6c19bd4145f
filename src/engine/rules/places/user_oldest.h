/* A user's oldest live registrations, which a `user_limit` names. A stored total keeps the first of
 * them, since an index would have to pass over all of the user's ended registrations to find them.
 */
#pragma once

#include "rules/needs.h"

struct User;

/* How many of a user's live registrations are loaded, or kept in a total, at a time. */
#define OLDEST_PAGE_ROWS 32

typedef struct {
    const char *user_key;
    int64_t seq;
    const char *name;
} ListedRow;

typedef struct {
    ListedRow items[OLDEST_PAGE_ROWS]; /* By seq. */
    size_t count;
    bool has_overflowed; /* Later ones were found too. */
} Oldest;

/* Appends their names, up to MAX_LISTED_REGISTRATIONS. The user must be loaded. */
Outcome user_oldest_names(Context *context, Event *event, const char *key, List *names);

/* The rest is for user_totals.c. */

/* Fills a zeroed `oldest` from what is loaded. Returns whether it found all of the user's live
 * registrations, or enough for a refusal. If not, ask for a page. */
bool user_oldest_find(const Event *event, const struct User *user, Oldest *oldest);
void user_oldest_need_page(Context *context, Event *event, struct User *user);

/* Whether all of the user's stored live registrations are loaded. */
bool user_oldest_is_whole(const struct User *user);
