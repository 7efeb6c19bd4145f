/* Whose the data of a registration is, where its user has changed. */
#include "rules/parts/owners.h"
#include "store/tables/table.h"

static const Column COLUMNS[] = {
    {"user_hash", offsetof(OwnerRow, user_hash), NUMBER},
    {"data_key", offsetof(OwnerRow, data_key), TEXT},
    {"registration", offsetof(OwnerRow, registration), TEXT},
    {"forget_ms", offsetof(OwnerRow, forget_ms), NUMBER},
};

static const Shape SHAPE = {ARRAY(COLUMNS)};

#define IS_USERS "event_id=:event AND user_hash=:number AND forget_ms IS NULL"

static const Query QUERIES[] = {
    {NEED_OWNER, &SHAPE, "headcount_data_owners t" BY_KEY, PICK_EACH,
     .rest = IS_USERS " AND data_key=:text"},
    {NEED_OWNED_DATA, &SHAPE, "headcount_data_owners t" INDEX("by_age"), PICK_EACH,
     .rest = IS_USERS " LIMIT :limit"},
};

const Table OWNERS_TABLE = {"headcount_data_owners", &SHAPE, 2, ARRAY(QUERIES), .overwrites = true};
