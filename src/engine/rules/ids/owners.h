/* Whose a registration's `data` is. Refusals and notices are copies of a registration, and a copy
 * that names a user is found by that name. But data that stays when the user changes is both
 * users', and is in copies that name only one of them, or nobody. So each gets a row that names
 * the data by its key, which every copy of it also has.
 *
 * The rows hold no user and no data. They outlast an erasure by as long as Redis keeps a notice. */
#pragma once

#include "rules/places/registrations.h"

typedef struct {
    int64_t user_hash;
    const char *data_key;
    const char *registration;
    int64_t forget_ms; /* NONE until the user is erased or the event is deleted. */
} OwnerRow;

/* Both are stored, and a migration computes them too. A data key never equals a user's key. It is
 * the arena's, or NULL where `data` is. */
int64_t owners_user_hash(const char *user_key);
const char *owners_data_key(Arena *arena, const char *registration, const char *data);

/* For every change of a registration from `row` to `next`. */
void owners_note_change(Context *context, Event *event, const RegistrationRow *row,
                        const RegistrationRow *next);

/* Once the database has no copy of the data left. */
void owners_forget_later(Context *context, Event *event, const OwnerRow *owner);
