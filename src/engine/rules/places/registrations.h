/* Finding and keeping an event's registrations. Only transition.h changes one. The event's arena
 * owns them. */
#pragma once

#include "rules/needs.h"

typedef struct {
    int64_t seq;
    const char *name;
    int64_t fingerprint; /* Of the request that made it; negative if a step did. */
    int64_t created_ms;
    int64_t state;
    int64_t quantity;
    const char *user_key;
    const char *user_spelling; /* NULL where it equals user_key. */
    const char *options;       /* A set's JSON. */
    const char *data;
    int64_t is_hold;
    int64_t expires_ms; /* NONE until it is held. */
    const char *codes;  /* Ordinals. An expired hold keeps this and `seats`, for a late confirm. */
    int64_t turn;       /* Its place in line, or 0 for its seq. */
    const char *wants;  /* The JSON of the options that it is in line for: its wish. */
    int64_t priority;   /* NONE unless it is entered, or was when the entries closed. */
    int64_t redeemed;
    int64_t redeemed_ms;
    const char *data_user_key; /* A former user, if an earlier release left their data on it. */
    const char *seats;         /* Numbers. */
    int64_t sits_apart;
    int64_t transfers;   /* How often it was passed on; -1 if only earlier releases did that. */
    int64_t ticket_salt; /* 0 for its first ticket, and random for each later one. */
    int64_t was_sold;    /* It was confirmed when it was cancelled. */
    int64_t was_erased;  /* An erasure took its user. */
    const char *order;   /* These two are NULL unless it is a part of an order. */
    const char *order_line;
} RegistrationRow;

typedef struct {
    RegistrationRow row;
    const RegistrationRow *stored; /* NULL if it is new, or has not changed. */
    bool is_changed;
} Registration;

/* The registration of that name, if it is loaded or new; otherwise NULL. */
Registration *registrations_find(const Event *event, const char *name);
bool registrations_need(Context *context, Event *event, const char *name);

/* For a provider's row: the registration as it is now. */
Registration *registrations_receive(Context *context, Event *event, const RegistrationRow *row);

/* A RowReceiver that adds it to the List that owns the need. */
RowReceiver registrations_receive_into_list;

/* The row of a new one: named by the request's id, with its user and data, and in no state yet. */
RegistrationRow registration_draft(const Context *context, const Event *event,
                                   const Request *request);

/* Gives `next` its seq. The registration has no state until a transition makes it `next`. */
Registration *registrations_create(Context *context, Event *event, RegistrationRow *next);

/* Replaces its row, and lists it among the changed. */
void registrations_store(Context *context, Event *event, Registration *registration,
                         const RegistrationRow *row);

/* Registration, in the order of their first change. */
List registrations_changed(const Event *event);

void registrations_write(Context *context, Event *event);

/* Sets a row's user, who may be none. */
void registration_set_user(const Event *event, RegistrationRow *row, Spelled user);

/* Makes a row held, for at least `seconds` from now, if it asked for a hold; else confirmed. */
void registration_give_places(const Context *context, RegistrationRow *row, int64_t seconds);

/* Puts a row at the back of the line. */
void registration_take_turn(Context *context, Event *event, RegistrationRow *row);

/* Whether changing one row into the other would change nothing. */
bool registration_rows_equal(const RegistrationRow *a, const RegistrationRow *b);

/* Whether the row is the record of the request that made it. A step's registration is not, since
 * its cart has the record. Its `fingerprint` then says how to get the cart's id from its name: NONE
 * for "id.1", -2 for "id.1.1" and -3 for "id.1.1.1". */
static inline bool registration_is_record(const RegistrationRow *row)
{
    return row->fingerprint >= 0;
}

/* Whether a `change` has ever given it to another user than its first. */
static inline bool registration_is_passed_on(const RegistrationRow *row)
{
    return row->transfers != 0;
}

static inline const char *registration_user(const RegistrationRow *row)
{
    return row->user_spelling ? row->user_spelling : row->user_key;
}

/* `row` may be NULL. */
static inline bool registration_is_in_line(const RegistrationRow *row)
{
    return row && (row->state == STATE_WAITING || row->wants);
}

static inline int64_t registration_turn(const RegistrationRow *row)
{
    return row->turn ? row->turn : row->seq;
}

/* The confirmed places that are redeemed. Releases before 4.0.0 let `redeemed` pass `quantity`. */
static inline int64_t registration_used_places(const RegistrationRow *row)
{
    return row->state == STATE_CONFIRMED ? MIN_OF(row->redeemed, row->quantity) : 0;
}

/* Whether `next` has or waits for more places than `row` does. */
static inline bool registration_grows(const RegistrationRow *row, const RegistrationRow *next)
{
    return next->quantity > (state_is_live(row->state) ? row->quantity : 0);
}
