#include "rules/places/owners.h"

#include <stdlib.h>

#include "base/sha256.h"
#include "rules/changes.h"
#include "rules/places/tickets.h"

#define USER_HASH_DIGITS 15

int64_t owners_user_hash(const char *user_key)
{
    Sha256 hash = sha256_start();
    sha256_add(&hash, span_of(user_key));
    Digest digest = sha256_finish(&hash);
    digest.digits[USER_HASH_DIGITS] = '\0';
    return strtoll(digest.digits, NULL, 16);
}

bool owners_passes_on(const Event *event, const RegistrationRow *row, Spelled user)
{
    bool has_had_user = row->user_key || row->was_erased || registration_is_passed_on(row);
    return user.spelling && has_had_user && !text_equals(row->user_key, event_key(event, user));
}

bool owners_has_data(const RegistrationRow *row)
{
    return row->data && strcmp(row->data, "{}") != 0;
}

static void note_transfer(Context *context, Event *event, RegistrationRow *row)
{
    row->transfers = llabs(row->transfers) + 1;
    tickets_renew(context, event, row);
    FormerUserRow former = {row->user_key, row->name};
    if (row->user_key)
        changes_write_row(context, event, TABLE_FORMER_USERS, ARENA_CLONE(&context->arena, former),
                          NULL);
}

void owners_set_first_user(Context *context, Event *event, RegistrationRow *next, Spelled user)
{
    registration_set_user(event, next, user);
    if (!next->user_key || !next->data)
        return;
    NoticeOwnerRow owner = {owners_user_hash(next->user_key), next->name, .forget_ms = NONE};
    changes_write_row(context, event, TABLE_NOTICE_OWNERS, ARENA_CLONE(&context->arena, owner),
                      NULL);
}

void owners_change(Context *context, Event *event, const Request *change, RegistrationRow *next)
{
    if (owners_passes_on(event, next, change->user))
        note_transfer(context, event, next);
    else if (!next->user_key)
        owners_set_first_user(context, event, next, change->user);
    if (change->user.spelling)
        registration_set_user(event, next, change->user);
    if (change->data.json) {
        next->data = change->data.json;
        next->data_user_key = NULL;
    }
}

bool owners_is_passed_on_since(const Event *event, const RegistrationRow *row, const Request *leaf,
                               int64_t transfers)
{
    /* Nothing says when an earlier release passed it on, but a request may say whom it was for. */
    Spelled user = leaf->user.spelling ? leaf->user : leaf->rare->only_if.user;
    if (row->transfers <= 0 && row->user_key && user.spelling)
        return !text_equals(row->user_key, event_key(event, user));
    return row->transfers != transfers;
}

void owners_forget_later(Context *context, Event *event, const NoticeOwnerRow *owner)
{
    NoticeOwnerRow *row = ARENA_CLONE(&context->arena, *owner);
    row->forget_ms = context->now_ms + REMEMBER_MS;
    changes_write_row(context, event, TABLE_NOTICE_OWNERS, row, owner);
}
