/* The fields of requests, each declared once. The parser reads a field by its kind, and the
 * fingerprint covers every field that has a tag, so a new one cannot be forgotten there. */
#pragma once

#include <stddef.h>

#include "base/buffer.h"
#include "rules/request.h"

/* Their order is part of stored fingerprints: add at the end. */
typedef enum {
    FIELD_ID,
    FIELD_OP,
    FIELD_EVENT,
    FIELD_REGISTRATION,
    FIELD_PRODUCER,
    FIELD_USER,
    FIELD_CODE,
    FIELD_QUANTITY,
    FIELD_SUPPLY,
    FIELD_MIN_QUANTITY,
    FIELD_SECONDS,
    FIELD_KEEP,
    FIELD_WAIT,
    FIELD_LATE,
    FIELD_DATA,
    FIELD_OPTIONS,
    FIELD_CODES,
    FIELD_SETTINGS,
    FIELD_OPTION_CHANGES,
    FIELD_REPLY_TO,
    FIELD_DEADLINE,
    FIELD_STEPS,
    FIELD_NEW_OPTIONS,
    FIELD_WISH,
    FIELD_ONLY_IF,
    FIELD_OVERRIDE,
    FIELD_ON_HAND,
    FIELD_ONLY_FREE,
    FIELD_CREATE,
    FIELD_REUSE,
    FIELD_REPLACE_CODES,
    FIELD_EXPIRES_AT,
    FIELD_FORCE,
    FIELD_CANCEL,
    FIELD_REMOVE_OPTIONS,
    FIELD_PRIORITY,
    FIELD_SEED,
    FIELD_SEATS,
    FIELD_TOGETHER,
    FIELD_ROW,
    FIELD_LABELS,
    FIELD_FROM,
    FIELD_TO,
    FIELD_OPTION,
    FIELD_BLOCKED,
    FIELD_NEW_TOGETHER,
    FIELD_WITHDRAW,
    FIELD_AFTER,
    FIELD_ADD,
    FIELD_ON_SHELF,
    FIELD_SKIP_UNCHANGED,
    FIELD_EVENT_ONLY_IF,
    FIELD_BEFORE,
    FIELD_SALES,
    FIELD_RETURNED,
    FIELD_WAS_ON_SHELF,
    FIELD_INCOMING,
    FIELD_ARRIVED,
    FIELD_DRY_RUN,
    FIELD_TICKET,
    FIELD_NEW_TICKET,
    FIELD_REVIVE,
    FIELD_ORDER,
    FIELD_LINES,
    FIELD_LINE_QUANTITIES,
    FIELD_VERSION,
    FIELD_ORDER_ONLY_IF,
    FIELD_EVENTS,
    FIELD_LINE_QUANTITY,
    FIELD_COUPON,
    FIELD_COUNT
} FieldId;

/* A set of fields is a sum of these. */
#define FIELD(name) ((FieldSet)1 << FIELD_##name)

_Static_assert(FIELD_COUNT <= 128, "a field is a bit");

/* The lowest FieldId in a set that is not empty. */
static inline FieldId fields_first(FieldSet set)
{
    return (uint64_t)set ? __builtin_ctzll((uint64_t)set)
                         : 64 + __builtin_ctzll((uint64_t)(set >> 64));
}

/* What an `only_if` can hold. Their order too is part of stored fingerprints. */
typedef enum {
    CONDITION_STATE,
    CONDITION_USER,
    CONDITION_QUANTITY,
    CONDITION_REDEEMED,
    CONDITION_OPTIONS,
    CONDITION_LAST_CHANGE,
    CONDITION_VERSION,
    CONDITION_DATA,
    CONDITION_CAPACITY,
    CONDITION_COUNT
} ConditionId;

#define CONDITION(name) (UINT64_C(1) << CONDITION_##name)

typedef enum {
    KIND_ENVELOPE, /* It says where the request goes, or what it is made of. */
    KIND_NAME,
    KIND_SPELLED,
    KIND_INTEGER,
    KIND_TIME,
    KIND_FALSE_BY_DEFAULT, /* A boolean. Its member says whether it is true. */
    KIND_TRUE_BY_DEFAULT,  /* A boolean. Its member says whether it is false. */
    KIND_NAME_SET,
    KIND_NAME_LIST,
    KIND_SPELLED_LIST,
    KIND_DATA,
    KIND_ONLY_IF, /* An object of conditions. */
    KIND_STATES,
    KIND_OVERRIDE,
    KIND_SETTINGS, /* Stands for all of EVENT_SETTINGS. */
    KIND_OPTION_CHANGES,
} FieldKind;

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the order is that of the table. */
typedef struct {
    const char *name;
    FieldKind kind;
    char tag; /* In the fingerprint; or 0 if it is no part of the request's meaning. */
    bool is_rare;
    size_t offset;       /* In Request or RareFields; for a condition, in OnlyIf. */
    int64_t least, most; /* Of an integer, or of a list's length. */
    bool has_no_default; /* Zero or empty is not the same as absent. */
    uint64_t conditions; /* Those that an `only_if` may have. */
} Field;

extern const Field FIELDS[FIELD_COUNT];
extern const Field CONDITIONS[CONDITION_COUNT];

/* The words of `override`, by bit. Ends at NULL. */
extern const char *const OVERRIDE_NAMES[];

static inline bool field_is_list(const Field *field)
{
    return field->kind == KIND_NAME_SET || field->kind == KIND_NAME_LIST ||
           field->kind == KIND_SPELLED_LIST || field->kind == KIND_OVERRIDE;
}

static inline const void *field_member(const Field *field, const Request *request)
{
    return (field->is_rare ? (const char *)request->rare : (const char *)request) + field->offset;
}

/* Adds bytes that are the same for requests that mean the same. Their hash is stored, so a request
 * that can be written today must give the same bytes for ever. */
void fields_add_meaning(Buffer *meaning, const Request *leaf, const char *op_name,
                        bool is_case_sensitive);
