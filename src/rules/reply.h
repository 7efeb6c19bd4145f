/* An answer, as things stood when it was decided. It borrows its text from the batch and the
 * request, so it must be written out before either is freed. What is zero or NULL is left out. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"
#include "rules/terms.h"

typedef enum {
    STATUS_OK,
    STATUS_CONFIRMED,
    STATUS_HELD,
    STATUS_WAITING,
    STATUS_CANCELLED,
    STATUS_EXPIRED,
    STATUS_FREE,
    STATUS_ISSUED,
    STATUS_REDEEMED,
    STATUS_VOID,
    STATUS_ALREADY_REDEEMED,
    STATUS_INVALID,
    STATUS_UNKNOWN_EVENT,
    STATUS_ID_CONFLICT,
    STATUS_TOO_LATE,
    STATUS_UNKNOWN_REGISTRATION,
    STATUS_UNKNOWN_CODE,
    STATUS_WRONG_STATE,
    STATUS_TOO_MANY,
    STATUS_NOT_OPEN,
    STATUS_CLOSED,
    STATUS_USER_LIMIT,
    STATUS_FULL,
    STATUS_BUSY,
    STATUS_ERROR,
    STATUS_COUNT
} Status;

typedef struct {
    int64_t confirmed;
    int64_t held;
} Tally;

typedef struct {
    const char *name;
    int64_t capacity;
    Tally tally;
} OptionView;

typedef struct {
    Terms terms;
    Tally tally;
    int64_t waiting;
    List options; /* OptionView, sorted by name. */
} EventView;

typedef struct {
    const char *user;
    int64_t quantity;
    const char *options_json;
    const char *data;
    int64_t expires_ms;
    int64_t position;
    List codes; /* Their spellings. */
} RegistrationView;

typedef struct {
    int64_t added;
    int64_t duplicates;
    int64_t case_duplicates;
} CodesAdded;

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
    const char *registration;
    const RegistrationView *registration_view;
    const EventView *event_view;
    const CodesAdded *codes_added;
    List registrations; /* Names. */
    List steps;         /* Reply. */

    /* A stored refusal: the JSON object that stands in for all fields above but `replayed`. */
    const char *verbatim;
} Reply;

const char *status_name(Status status);

/* What is left of a capacity, at least 0; NONE if there is no limit. */
int64_t tally_available(Tally tally, int64_t capacity);

static inline bool reply_is_refusal(const Reply *reply)
{
    return reply->message || reply->verbatim;
}
