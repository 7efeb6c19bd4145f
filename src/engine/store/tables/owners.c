/* What leads an erasure from a user to registrations and notices that do not name them. */
#include "rules/places/owners.h"
#include "store/tables/registrations.h"

static const Column FORMER_COLUMNS[] = {
    {"user_key", offsetof(FormerUserRow, user_key), TEXT},
    {"registration", offsetof(FormerUserRow, registration), TEXT},
    {"gave_data", offsetof(FormerUserRow, gave_data), NUMBER, DEFAULT(false)},
};

static const Shape FORMER_SHAPE = {ARRAY(FORMER_COLUMNS)};

#define FORMER_USERS "headcount_former_users t" BY_KEY

static const Query FORMER_QUERIES[] = {
    {NEED_FORMER_USER, &FORMER_SHAPE, FORMER_USERS, PICK_EACH,
     .rest = "event_id=:event AND user_key=:text ORDER BY registration LIMIT :limit"},
    {NEED_STRAY_FORMER_USERS, &FORMER_SHAPE, FORMER_USERS, PICK_EACH,
     .rest = "event_id=:event AND user_key>=:text AND" IS_GONE(
         "registration") " ORDER BY user_key LIMIT :limit"},
};

const Table FORMER_USERS_TABLE = {
    "headcount_former_users", &FORMER_SHAPE, 2, ARRAY(FORMER_QUERIES), .overwrites = true,
};

static const Column OWNER_COLUMNS[] = {
    {"user_hash", offsetof(NoticeOwnerRow, user_hash), NUMBER},
    {"registration", offsetof(NoticeOwnerRow, registration), TEXT},
    {"is_shared", offsetof(NoticeOwnerRow, is_shared), NUMBER},
    {"forget_ms", offsetof(NoticeOwnerRow, forget_ms), NUMBER},
};

static const Shape OWNER_SHAPE = {ARRAY(OWNER_COLUMNS)};

#define OWNERS "headcount_notice_owners t"
#define IS_USERS "event_id=:event AND user_hash=:number AND forget_ms IS NULL"
#define HAS_NO_NOTICE                                                           \
    " NOT EXISTS(SELECT 1 FROM (SELECT DISTINCT queue FROM headcount_outbox) q" \
    " STRAIGHT_JOIN headcount_outbox o" BY_KEY " ON o.queue=q.queue AND o.event_id=:event)"

static const Query OWNER_QUERIES[] = {
    {NEED_NOTICE_OWNER, &OWNER_SHAPE, OWNERS BY_KEY, PICK_EACH,
     .rest = IS_USERS " AND registration=:text"},
    {NEED_OWNED_NOTICES, &OWNER_SHAPE, OWNERS INDEX("by_age"), PICK_EACH,
     .rest = IS_USERS " LIMIT :limit"},
    {NEED_STRAY_OWNERS, &OWNER_SHAPE, OWNERS BY_KEY, PICK_EACH,
     .rest = "event_id=:event AND user_hash>=:from AND forget_ms IS NULL AND" IS_GONE(
         "registration") " AND" HAS_NO_NOTICE " ORDER BY user_hash LIMIT :limit"},
};

const Table NOTICE_OWNERS_TABLE = {
    "headcount_notice_owners", &OWNER_SHAPE, 2, ARRAY(OWNER_QUERIES), .overwrites = true,
};
