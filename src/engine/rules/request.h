/* A well-formed request, with its spellings made uniform. It lives in the arena that it was parsed
 * into, and does not change. What is absent, or has its default, is zero unless said otherwise. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"
#include "rules/event_settings.h"

typedef enum {
    OP_REGISTER,
    OP_HOLD,
    OP_CONFIRM,
    OP_EXTEND,
    OP_RELEASE,
    OP_CANCEL,
    OP_REDEEM,
    OP_UNREDEEM,
    OP_CHANGE,
    OP_ADMIT,
    OP_RESTOCK,
    OP_GET_REGISTRATION,
    OP_GET_CODE,
    OP_GET_EVENT,
    OP_SET_EVENT,
    OP_ADD_CODES,
    OP_VOID_CODES,
    OP_ADD_SEATS,
    OP_BLOCK_SEATS,
    OP_REMOVE_SEATS,
    OP_DRAW,
    OP_CANCEL_EVENT,
    OP_DELETE_EVENT,
    OP_ERASE,
    OP_ARCHIVE,
    OP_ALL,
    OP_ANY,
    OP_SET_ORDER,
    OP_GET_ORDER,
    OP_CONFIRM_ORDER,
    OP_RELEASE_ORDER,
    OP_CANCEL_ORDER,
    OP_REDEEM_ORDER,
    OP_UNKNOWN,    /* Only in a malformed request. */
    OP_ORDER_LINE, /* No request has it: it declares the fields of a line. */
    OP_COUNT
} Op;

/* A bit for each FieldId of fields.h. It is aligned like all else in an arena. */
typedef unsigned __int128 FieldSet __attribute__((aligned(8)));

/* A user or a code. Which form it compares by is up to the event. */
typedef struct {
    const char *spelling; /* Trimmed. NULL if there is none. */
    const char *folded;
} Spelled;

typedef struct {
    const char *json; /* Compact. */
    uint64_t hash;    /* The same for equal values, whatever the order of their keys. */
} Data;

typedef struct {
    uint64_t stated; /* A bit for each condition that it has. */
    int64_t states;  /* A bit for each State that it allows. */
    Spelled user;
    int64_t quantity;
    int64_t redeemed;
    List options; /* Names, sorted, each once. */
    Data data;
    int64_t last_change;
    int64_t capacity;
    int64_t version;
} OnlyIf;

typedef enum {
    OVERRIDE_WINDOW = 1,
    OVERRIDE_LINE = 2,
    OVERRIDE_USER_LIMIT = 4,
    OVERRIDE_LONE_SEATS = 8,
} Override;

typedef struct {
    const char *name;
    OptionSettings settings;
} OptionChange;

/* The fields that few requests have, kept apart so that the common ones stay small. */
typedef struct {
    const char *producer;
    const char *seed;
    const char *row;
    const char *option;
    const char *after; /* The seat that new ones follow. */
    int64_t supply;    /* A restock's quantity. */
    int64_t on_hand;
    int64_t on_shelf;
    int64_t was_on_shelf;
    int64_t incoming;
    int64_t arrived;
    int64_t added; /* A change's `add`. */
    int64_t expires_ms;
    int64_t before_ms;
    int64_t from, to;
    int64_t version;
    bool is_coupon;
    bool only_free;
    bool skips_unchanged;
    bool never_creates;
    bool forces;
    bool cancels;
    bool withdraws;
    bool takes_sales;
    bool unblocks;
    bool reuses;
    bool renews_ticket;
    bool revives;
    Spelled ticket;
    bool is_returned; /* False is not the same as absent. */
    OnlyIf only_if;
    List codes;           /* Spelled. */
    List seats;           /* Names, sorted, each once. */
    List labels;          /* Names. */
    List removed_options; /* Names, sorted, each once. */
    List option_changes;  /* OptionChange, sorted by name. */
    EventSettings *settings;
} RareFields;

extern const RareFields NO_RARE_FIELDS;

typedef struct Request {
    Op op;
    bool never_waits;
    bool never_late;
    bool wishes; /* A change that may wait. */
    bool sits_apart;
    bool is_dry_run;
    const struct OpRules *rules;
    FieldSet stated; /* The fields that it has. */
    const char *id;  /* In a step: the name of the registration that it would make. */
    const char *event;
    int64_t deadline_ms; /* Or NONE. */

    int64_t quantity; /* 1 by default where it takes new places. */
    int64_t min_quantity;
    int64_t seconds;
    int64_t keep;
    int64_t priority;
    int64_t overrides;
    const char *registration;
    Spelled user;
    Spelled code;
    List options; /* Names, sorted, each once. */
    Data data;
    const RareFields *rare; /* Never NULL. */

    /* A request about an order has its lines as its steps, and no leaves. */
    const char *order;
    const char *order_key; /* See is_order_key(). */
    const char *line;      /* A line's name. */
    List events;           /* The names of those that a line names, or that all lines do. */

    /* Any other request is a tree. Only its leaves name an event, and most requests are a single
     * leaf. */
    List steps;          /* Request. */
    List leaves;         /* Request, in order. Only the root has this list. */
    uint16_t leaf_index; /* In that list: of itself, or of its first leaf. */
    uint16_t leaf_end;   /* The index after its last leaf. */
    uint16_t depth;      /* 0 for the root, and 1 for its own steps. */
    uint16_t number;     /* Among its parent's steps, from 1. It is 0 for the root. */
} Request;

/* Why a request is malformed. */
typedef struct {
    const char *field;
    const char *cause; /* Words that follow the field's name. */
} Fault;

static inline bool request_names_registration(const Request *request)
{
    return request->registration || request->rare->ticket.spelling;
}

/* The requests for an order wait in line as those for an event do, under a name that no event can
 * have: the order's, after this control character. */
#define ORDER_KEY_MARK '\t'

static inline bool is_order_key(const char *name)
{
    return name[0] == ORDER_KEY_MARK;
}

#define TOO_LATE_TEXT "The deadline passed before this was decided."

static inline bool request_is_late(const Request *request, int64_t now_ms)
{
    return request->deadline_ms != NONE && now_ms > request->deadline_ms;
}

/* For an op that takes `seats` in place of a quantity. */
Fault request_count_picks(Request *request);

/* Its share of BATCH_WEIGHT. */
uint32_t request_weight(const Request *request);
