/* Whose a registration is, and whose its `data` is. A `data` belongs to the registration's user. To
 * pass a registration on replaces the `data`, so two users never share one.
 *
 * An erasure finds nearly every copy of a `data` by the user's name. There are two exceptions:
 *
 *   - A notice from before the registration's first user shows the `data` and no name.
 *   - Releases before the fourth left the giver's `data` on a registration that was passed on. It
 *     is still the giver's, and notices show it under the new user's name.
 *
 * For both, a NoticeOwnerRow leads from the user to the registration. */
#pragma once

#include "rules/places/registrations.h"

/* Someone who has passed a registration on. */
typedef struct {
    const char *user_key;
    const char *registration;
    int64_t gave_data; /* An earlier release left this user's `data` on it. */
} FormerUserRow;

/* It holds only a hash of the user, because it outlasts an erasure and a deleted event for as long
 * as Redis keeps a notice. */
typedef struct {
    int64_t user_hash;
    const char *registration;
    int64_t is_shared; /* The second exception, so notices that name another user count too. */
    int64_t forget_ms; /* NONE until the database has no copy of the `data` left. */
} NoticeOwnerRow;

/* The hash is stored, and migrations compute it too. */
int64_t owners_user_hash(const char *user_key);

/* Whether a `change` to this user, who may be none, passes the registration on. */
bool owners_passes_on(const Event *event, const RegistrationRow *row, Spelled user);

/* Whether it has a `data` that a transfer must replace. */
bool owners_has_data(const RegistrationRow *row);

/* For a registration that has no user. `user` may be none. */
void owners_set_first_user(Context *context, Event *event, RegistrationRow *next, Spelled user);

/* Gives `next` the user and the `data` that a `change` names. A transfer is counted, and revokes
 * the ticket. */
void owners_change(Context *context, Event *event, const Request *change, RegistrationRow *next);

/* For a repeat of `leaf`. `transfers` is the registration's count as the first try left it. */
bool owners_is_passed_on_since(const Event *event, const RegistrationRow *row, const Request *leaf,
                               int64_t transfers);

/* Whether the registration still has the `data` that this former user left on it. */
static inline bool owners_gave_data(const FormerUserRow *former, const RegistrationRow *row)
{
    return former->gave_data && row->data_user_key;
}

void owners_forget_later(Context *context, Event *event, const NoticeOwnerRow *owner);
