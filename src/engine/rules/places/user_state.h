/* What users.c, user_totals.c and user_oldest.c know of a user. The store includes this only for
 * UserCountRow. The event's arena owns it all. */
#pragma once

#include "base/map.h"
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
    const Option *option;
    int64_t places;
} OptionPlaces;

typedef struct User {
    const char *key;
    const Need *total_need;
    const Need *counts_need;
    const struct UserTotalRow *stored_total;
    bool is_forgotten;

    /* What is stored, once that is loaded, plus what has changed. */
    int64_t places;
    int64_t live;
    int64_t entered;
    int64_t registrations;
    List option_places;

    int64_t stored_live;
    int64_t stored_registrations;
    List listed;       /* ListedRow: the stored live registrations up to `listed_to`. */
    int64_t listed_to; /* INT64_MAX if there are no others. */
    const Need *page;
    List changed;           /* Registration: those that this batch has counted in or out. */
    struct User *recounted; /* The same user, as a recount adds them up. */
} User;

typedef struct Users {
    const Need *all_totals;
    Map by_key;
    List all;
    uint32_t listed_together; /* How many of `all` have had their chance to share a round trip. */
} Users;

/* Each makes what it does not find. */
User *user_find(Event *event, const char *key);
OptionPlaces *user_places_with(Event *event, User *user, const Option *option);

void user_add_counts(Context *context, Event *event, User *user, const UserCountRow *counts);
