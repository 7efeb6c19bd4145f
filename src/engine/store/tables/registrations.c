#include "store/tables/registrations.h"

#include "rules/line/lottery.h"
#include "rules/places/recount.h"

#define AT(member) offsetof(RegistrationRow, member)

static const Column COLUMNS[] = {
    {"seq", AT(seq), NUMBER},
    {"name", AT(name), TEXT},
    {"fingerprint", AT(fingerprint), NUMBER, DEFAULT(NONE)},
    {"created_ms", AT(created_ms), NUMBER},
    {"state", AT(state), ENUM, DEFAULT(STATE_CONFIRMED)},
    {"quantity", AT(quantity), NUMBER, DEFAULT(1)},
    {"user_key", AT(user_key), TEXT},
    {"user_spelling", AT(user_spelling), TEXT},
    {"options", AT(options), TEXT},
    {"data", AT(data), TEXT},
    {"is_hold", AT(is_hold), NUMBER, DEFAULT(false)},
    {"expires_ms", AT(expires_ms), NUMBER, DEFAULT(NONE)},
    {"codes", AT(codes), TEXT},
    {"turn", AT(turn), NUMBER_ZERO_IF_NULL},
    {"wants", AT(wants), TEXT},
    {"priority", AT(priority), NUMBER, DEFAULT(NONE)},
    {"redeemed", AT(redeemed), NUMBER_ZERO_IF_NULL},
    {"redeemed_ms", AT(redeemed_ms), NUMBER_ZERO_IF_NULL},
    {"data_user_key", AT(data_user_key), TEXT},
    {"seats", AT(seats), TEXT},
    {"sits_apart", AT(sits_apart), NUMBER_ZERO_IF_NULL},
    {"transfers", AT(transfers), NUMBER_ZERO_IF_NULL},
    {"ticket_salt", AT(ticket_salt), NUMBER_ZERO_IF_NULL},
    {"was_sold", AT(was_sold), NUMBER_ZERO_IF_NULL},
    {"was_erased", AT(was_erased), NUMBER_ZERO_IF_NULL},
    {"order_name", AT(order), TEXT},
    {"order_line", AT(order_line), TEXT},
};

static const Column ARCHIVED_COLUMNS[] = {
    {"seq", AT(seq), NUMBER},
    {"name", AT(name), TEXT},
    {"fingerprint", AT(fingerprint), NUMBER},
    {"state", AT(state), ENUM},
    {"quantity", AT(quantity), NUMBER},
    {"user_key", AT(user_key), TEXT},
    {"options", AT(options), TEXT},
    {"redeemed", AT(redeemed), NUMBER_ZERO_IF_NULL},
    {"order_name", AT(order), TEXT},
};

static const Column ENTRY_COLUMNS[] = {
    {"seq", offsetof(EntryRow, seq), NUMBER},
    {"name", offsetof(EntryRow, name), TEXT},
    {"priority", offsetof(EntryRow, priority), NUMBER},
};

static const Column COUNT_COLUMNS[] = {
    {"state", offsetof(CountRow, state), ENUM},
    {"options", offsetof(CountRow, options), TEXT},
    {"wants", offsetof(CountRow, wants), TEXT},
    {"sits_apart", offsetof(CountRow, sits_apart), NUMBER_ZERO_IF_NULL},
    {"quantity", offsetof(CountRow, quantity), NUMBER},
    {"COUNT(*)", offsetof(CountRow, count), NUMBER, EXPRESSION},
    {"MIN(COALESCE(turn,seq))", offsetof(CountRow, first_turn), NUMBER, EXPRESSION},
    {"SUM(LEAST(COALESCE(redeemed,0),quantity))", offsetof(CountRow, redeemed), NUMBER, EXPRESSION},
};

const Shape REGISTRATION_SHAPE = {ARRAY(COLUMNS)};
const Shape ROW_COUNT_SHAPE = {&(const Column){"COUNT(*)", 0, NUMBER, EXPRESSION}, 1};
static const Shape ARCHIVED_SHAPE = {ARRAY(ARCHIVED_COLUMNS)};
static const Shape ENTRY_SHAPE = {ARRAY(ENTRY_COLUMNS)};
static const Shape COUNT_SHAPE = {ARRAY(COUNT_COLUMNS)};

#define FROM "headcount_registrations t"
#define IN_RANGE "event_id=:event AND seq BETWEEN :from AND :to"
#define ALIKE "state,options,wants,sits_apart,quantity ORDER BY NULL"

static const Query QUERIES[] = {
    {NEED_REGISTRATION, &REGISTRATION_SHAPE, FROM INDEX("by_name"), PICK_TEXT, "name"},
    {NEED_REGISTRATIONS, &REGISTRATION_SHAPE, FROM BY_KEY, PICK_NUMBERS, "seq"},
    {NEED_DUE_HOLDS, &REGISTRATION_SHAPE, FROM BY_KEY, PICK_NUMBERS, "seq", "AND state='held'"},
    {NEED_USER_REGISTRATIONS, &REGISTRATION_SHAPE, FROM INDEX("by_user"), PICK_EACH,
     .rest = "user_key=:text AND event_id=:event AND seq>=:from ORDER BY seq LIMIT :limit"},
    {NEED_LIVE_REGISTRATIONS, &REGISTRATION_SHAPE, FROM BY_KEY, PICK_EACH,
     .rest = IN_RANGE " AND" IS_LIVE " ORDER BY seq LIMIT :limit"},
    {NEED_OLD_ENDED, &ARCHIVED_SHAPE, FROM BY_KEY, PICK_EACH,
     .rest = IN_RANGE " AND created_ms<:number AND" IS_ENDED " ORDER BY seq LIMIT :limit"},
    {NEED_OLD_FINISHED, &ARCHIVED_SHAPE, FROM BY_KEY, PICK_EACH,
     .rest = IN_RANGE " AND created_ms<:number AND" IS_FINISHED " ORDER BY seq LIMIT :limit"},
    {NEED_NAMES, &ENTRY_SHAPE, FROM INDEX("by_name"), PICK_EACH,
     .rest = "event_id=:event AND name>:text ORDER BY name LIMIT :limit"},
    {NEED_ENTRIES, &ENTRY_SHAPE, FROM BY_KEY, PICK_EACH,
     .rest = IN_RANGE " AND priority IS NOT NULL ORDER BY seq LIMIT :limit"},
    {NEED_COUNTS, &COUNT_SHAPE, FROM BY_KEY, PICK_EVENT,
     .rest = "AND" IS_LIVE " GROUP BY event_id," ALIKE},
    {NEED_COUNTS_PAGE, &COUNT_SHAPE, FROM BY_KEY, PICK_EACH,
     .rest = IN_RANGE " AND" IS_LIVE " GROUP BY " ALIKE},
};

const Table REGISTRATIONS_TABLE = {"headcount_registrations", &REGISTRATION_SHAPE, 1,
                                   ARRAY(QUERIES)};
