/* An answer, as things stood when it was decided. It borrows its text from the batch and the
 * request, so it must be written out before either is freed. What is zero or NULL is left out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"
#include "base/numbers.h"
#include "rules/event_settings.h"

typedef enum {
    STATUS_OK,
    STATUS_CONFIRMED,
    STATUS_HELD,
    STATUS_WAITING,
    STATUS_CANCELLED,
    STATUS_EXPIRED,
    STATUS_ENTERED,
    STATUS_FREE,
    STATUS_ISSUED,
    STATUS_REDEEMED,
    STATUS_VOID,
    STATUS_PASSED_ON,
    STATUS_POSSIBLE,
    STATUS_ALREADY_REDEEMED,
    STATUS_INVALID,
    STATUS_UNKNOWN_EVENT,
    STATUS_ID_CONFLICT,
    STATUS_TOO_LATE,
    STATUS_UNKNOWN_REGISTRATION,
    STATUS_UNKNOWN_CODE,
    STATUS_UNKNOWN_ORDER,
    STATUS_WRONG_STATE,
    STATUS_TOO_MANY,
    STATUS_NOT_OPEN,
    STATUS_CLOSED,
    STATUS_USER_LIMIT,
    STATUS_CODE_TAKEN,
    STATUS_IN_USE,
    STATUS_SEAT_TAKEN,
    STATUS_LEAVES_LONE_SEAT,
    STATUS_FULL,
    STATUS_BUSY,
    STATUS_ERROR,
    STATUS_COUNT
} Status;

/* A registration's state. The numbers are those of the SQL column, and of the status. */
typedef enum {
    STATE_NONE, /* It is being made. */
    STATE_CONFIRMED = STATUS_CONFIRMED,
    STATE_HELD = STATUS_HELD,
    STATE_WAITING = STATUS_WAITING,
    STATE_CANCELLED = STATUS_CANCELLED,
    STATE_EXPIRED = STATUS_EXPIRED,
    STATE_ENTERED = STATUS_ENTERED,
} State;

_Static_assert(STATE_CONFIRMED == 1 && STATE_ENTERED == 6, "states are stored by number");

typedef struct {
    int64_t confirmed;
    int64_t held;
    int64_t archived; /* The confirmed places whose registrations are gone. */
} Tally;

static inline bool tally_has_registrations(Tally tally)
{
    return tally.confirmed > tally.archived || tally.held;
}

typedef struct {
    const char *name;
    OptionSettings settings;
    Tally tally;
    int64_t room; /* Or NONE. */
} OptionView;

typedef struct {
    EventSettings settings;
    Tally tally;
    int64_t redeemed;
    int64_t on_shelf; /* Or NONE. */
    int64_t incoming;
    int64_t short_by;
    int64_t waiting;
    int64_t entered;
    int64_t room; /* Or NONE. */
    int64_t last_change;
    bool is_cancelled;
    const char *sale;
    const char *entries_digest;
    const char *seed;
    List options; /* OptionView, sorted by name. */
} EventView;

typedef struct {
    const char *user;
    int64_t quantity;
    const char *options_json;
    const char *wants_json;
    const char *data;
    int64_t expires_ms;
    int64_t position;
    int64_t priority; /* Or NONE. */
    int64_t redeemed;
    int64_t redeemed_ms;
} RegistrationView;

typedef struct {
    const char *name;
    int64_t quantity, redeemed;
    bool is_coupon;
    List parts; /* Reply. */
} LineView;

typedef struct {
    int64_t version;
    int64_t expires_ms;
    List lines; /* LineView, sorted by name. */
} OrderView;

/* A field that only a few kinds of reply have. Those of a success are remembered for its replay. */
typedef struct ReplyNumber {
    const char *name;
    int64_t value;
    bool is_time;
    bool is_flag; /* It is shown as `true`. */
    struct ReplyNumber *next;
} ReplyNumber;

typedef struct Reply {
    Status status;
    bool replayed;
    bool has_available;
    int64_t available; /* Or NONE. */
    int64_t step;
    const char *event;
    const char *message; /* Exactly the refusals have one. */
    const char *field;
    const char *state;
    const char *option;
    const char *code;
    const char *order;
    const char *line;
    const char *registration;
    const char *ticket;
    const RegistrationView *registration_view;
    const EventView *event_view;
    const OrderView *order_view;
    ReplyNumber *numbers;
    List registrations; /* Names. */
    List codes;         /* Their spellings. */
    List seats;         /* Names. */
    List steps;         /* Reply. */
    List refused_lines; /* Names. */
    Numbers lapsed;
    Numbers refused_steps;

    /* Not shown, but remembered for a repeat. See steps_note_for_replay(). */
    Numbers kept_leaves;
    Numbers transfers; /* For an order, the one number is its `restarts`. */

    /* A stored refusal: the JSON object that stands in for all fields above but `replayed`. */
    const char *verbatim;
} Reply;

const char *status_name(Status status);

/* What is left of a capacity, at least 0; NONE if there is no limit. */
int64_t tally_available(Tally tally, int64_t capacity);

ReplyNumber *reply_add_number(Reply *reply, Arena *arena, const char *name, int64_t value);

static inline bool reply_is_refusal(const Reply *reply)
{
    return reply->message || reply->verbatim;
}

static inline bool state_takes_places(int64_t state)
{
    return state == STATE_CONFIRMED || state == STATE_HELD;
}

/* Whether it counts toward max_per_user. */
static inline bool state_is_live(int64_t state)
{
    return state_takes_places(state) || state == STATE_WAITING || state == STATE_ENTERED;
}
