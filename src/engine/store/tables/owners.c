/* Whose the data of a registration is, where its user has changed. */
#include "rules/ids/owners.h"
#include "store/tables/registrations.h"

static const Column COLUMNS[] = {
    {"user_hash", offsetof(OwnerRow, user_hash), NUMBER},
    {"data_key", offsetof(OwnerRow, data_key), TEXT},
    {"registration", offsetof(OwnerRow, registration), TEXT},
    {"forget_ms", offsetof(OwnerRow, forget_ms), NUMBER},
};

static const Shape SHAPE = {ARRAY(COLUMNS)};

#define IS_USERS "event_id=:event AND user_hash=:number AND forget_ms IS NULL"

#define HAS_NO_COPY                                                                 \
    " NOT EXISTS(SELECT 1 FROM headcount_mentions m" BY_KEY                         \
    " WHERE m.event_id=t.event_id AND m.user_key=t.data_key)"                       \
    " AND NOT EXISTS(SELECT 1 FROM (SELECT DISTINCT queue FROM headcount_outbox) q" \
    " STRAIGHT_JOIN headcount_outbox o" BY_KEY " ON o.queue=q.queue AND o.event_id=:event)"

static const Query QUERIES[] = {
    {NEED_OWNER, &SHAPE, "headcount_data_owners t" BY_KEY, PICK_EACH,
     .rest = IS_USERS " AND data_key=:text"},
    {NEED_OWNED_DATA, &SHAPE, "headcount_data_owners t" INDEX("by_age"), PICK_EACH,
     .rest = IS_USERS " LIMIT :limit"},
    {NEED_STRAY_OWNERS, &SHAPE, "headcount_data_owners t" BY_KEY, PICK_EACH,
     .rest = "event_id=:event AND user_hash>=:from AND forget_ms IS NULL AND" IS_GONE(
         "registration") " AND" HAS_NO_COPY " ORDER BY user_hash LIMIT :limit"},
};

const Table OWNERS_TABLE = {"headcount_data_owners", &SHAPE, 2, ARRAY(QUERIES), .overwrites = true};
