#include "rules/ids/owners.h"

#include <stdlib.h>

#include "base/sha256.h"
#include "rules/changes.h"

#define USER_HASH_DIGITS 15
#define DATA_KEY_DIGITS 32

int64_t owners_user_hash(const char *user_key)
{
    Sha256 hash = sha256_start();
    sha256_add(&hash, span_of(user_key));
    Digest digest = sha256_finish(&hash);
    digest.digits[USER_HASH_DIGITS] = '\0';
    return strtoll(digest.digits, NULL, 16);
}

const char *owners_data_key(Arena *arena, const char *registration, const char *data)
{
    if (!data)
        return NULL;
    Sha256 hash = sha256_start();
    sha256_add(&hash, span_of(arena_format(arena, "%zu:%s", strlen(registration), registration)));
    sha256_add(&hash, span_of(data));
    Digest digest = sha256_finish(&hash);
    /* No user starts with a space. */
    return arena_format(arena, " %.*s", DATA_KEY_DIGITS, digest.digits);
}

static void add_owner(Context *context, Event *event, const char *user_key,
                      const RegistrationRow *row)
{
    if (!user_key)
        return;
    OwnerRow owner = {owners_user_hash(user_key),
                      owners_data_key(&context->arena, row->name, row->data), row->name, NONE};
    changes_write_row(context, event, TABLE_OWNERS, ARENA_CLONE(&context->arena, owner), NULL);
}

/* Data that came with no user is that of the first user, even if the same change replaces it. */
void owners_note_change(Context *context, Event *event, const RegistrationRow *row,
                        const RegistrationRow *next)
{
    if (!row->data || text_equals(row->user_key, next->user_key) ||
        (row->user_key && !text_equals(row->data, next->data)))
        return;
    add_owner(context, event, row->user_key, row);
    add_owner(context, event, next->user_key, row);
}

void owners_forget_later(Context *context, Event *event, const OwnerRow *owner)
{
    OwnerRow *row = ARENA_CLONE(&context->arena, *owner);
    row->forget_ms = context->now_ms + REMEMBER_MS;
    changes_write_row(context, event, TABLE_OWNERS, row, owner);
}
