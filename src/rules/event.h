/* One locked event, and as much of what belongs to it as the transaction has loaded.
 *
 * Rows are loaded on demand. A rule that needs one that is not here adds it to the event's Wants
 * and gives up; the store loads all that is wanted; and the rule runs again. Nothing is written
 * before the end, so what the store loads is always from before the transaction's own changes,
 * and never replaces what is already here.
 *
 * The batch's arena owns everything in this file. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/list.h"
#include "base/map.h"
#include "rules/reply.h"
#include "rules/request.h"

typedef struct Batch Batch;
typedef struct Event Event;

/* The round of loading that brings a thing, or 0 if nobody has asked for it. */
typedef uint32_t Fetch;

/* The numbers of both enums are those of their SQL columns. */
typedef enum {
    STATE_CONFIRMED = 1,
    STATE_HELD,
    STATE_WAITING,
    STATE_CANCELLED,
    STATE_EXPIRED,
} State;

typedef enum {
    CODE_MISSING, /* Not loaded yet, or deleted by hand. */
    CODE_FREE,
    CODE_ISSUED,
    CODE_REDEEMED,
    CODE_VOID,
} CodeState;

typedef struct {
    const char *name;
    bool exists;
    bool changed;
    int64_t capacity;
    Tally tally;
    Tally counted;
    int64_t set_aside;
} Option;

/* One combination of options, shared by all who ask for it. */
typedef struct {
    const char *json; /* NULL for no options. */
    List options;     /* Option, sorted by name. */

    bool held_up; /* One of its waiters has set places aside. */
} OptionSet;

/* All that a user_limit reply needs of a registration. */
typedef struct {
    int64_t seq;
    const char *name;
} Listed;

typedef struct {
    const char *key;
    Fetch total_fetch;
    int64_t stored_places; /* Live, before the transaction. */
    int64_t stored_rows;
    int64_t gained_places;

    Fetch oldest_fetch;
    List oldest; /* Listed: the first of those stored rows. */
    bool oldest_complete;
    List registrations; /* Those that are here. */
} User;

typedef struct {
    Event *event;
    const char *name;
    int64_t seq;
    int64_t fingerprint; /* NONE if a step made it. */
    int64_t created_ms;
    User *user;
    const char *user_spelling;
    OptionSet *options;
    const char *data;
    bool is_hold;

    State state;
    int64_t quantity;
    int64_t expires_ms;       /* NONE until it is held. */
    List codes;               /* Code. Read it after pool_has_codes_of(). */
    const char *stored_codes; /* Their ordinals, until they are turned into `codes`. */
    bool codes_changed;

    bool is_new;
    bool changed;
    State stored_state;
    int64_t stored_expires_ms;
} Registration;

/* A remembered request that made no registration of its own name. */
typedef struct {
    const char *id;
    int64_t fingerprint;
    const Reply *reply;
    bool lasts; /* As long as the registrations that its steps made. */
} Record;

/* Ids and registrations share their names. */
typedef struct {
    const char *text;
    Registration *registration;
    Record *record;
    Fetch registration_fetch;
    Fetch record_fetch;
    bool assumed_new;
} Name;

/* The waiters who ask for the same options and quantity. */
typedef struct {
    int64_t number; /* 0 until it has had a waiter. */
    OptionSet *options;
    int64_t quantity;
    int64_t head_seq; /* NONE while it is empty. */
    int64_t stored_head_seq;
    int64_t counted_head_seq;

    List stored;          /* Registration: the first of its stored waiters, oldest first. */
    uint32_t stored_gone; /* How many at the start of `stored` have left. */
    bool stored_complete;
    Fetch fetch;
    List joined; /* Registration: those who came in this transaction, in any order. */
} Lane;

typedef struct {
    int64_t ordinal;
    const char *key;
    const char *spelling;
    CodeState state;
    int64_t registration_seq;
    const char *registration;
    int64_t redeemed_ms;
    Fetch fetch;
    bool is_new;
    bool changed;
} Code;

typedef struct {
    const char *key;
    Code *code; /* NULL if the pool has none such. */
    Fetch fetch;
} CodeKey;

typedef struct {
    int64_t due_ms;
    int64_t first_seq;
    int64_t last_seq;
} Timer;

typedef struct {
    int64_t seq;
    const char *producer;
    int64_t quantity;
} Restock;

typedef struct {
    int64_t number;
    const char *type;
    const Reply *reply;
} Notice;

/* What the store is to load next. */
typedef struct {
    bool options;
    bool lanes;
    bool recount;
    bool all_records;
    List registrations; /* Name. */
    List records;       /* Name. */
    List user_totals;   /* User. */
    List user_oldest;   /* User. */
    List lane_pages;    /* Lane. */
    List code_keys;     /* CodeKey. */
    List codes;         /* Code. */
    int64_t free_codes; /* How many more. */
    int64_t timers;     /* At most this many that are due, and the time of the first that is not. */
    bool due_holds;     /* Those of Expiry.timers. */
    int64_t line_to_seq;

    /* Once they are written: that no new registration has a record's name, and the reverse for new
     * records that do not last. */
    bool registrations_proved;
    bool records_proved;
} Wants;

typedef struct {
    Fetch timers_fetch;
    Fetch holds_fetch;
    List timers; /* Timer: due, and once `holds_fetch` is set, only those to be worked off now. */
    List holds;  /* Registration. */
    int64_t later_ms; /* The first timer that is not in `timers`, or NONE. */
    bool done;
} Expiry;

typedef struct {
    Fetch fetch;
    Map lanes_by_ask;
    List lanes;
    List walk;   /* Lane: scratch space. */
    bool served; /* Nobody who fits is waiting, and `set_aside` is current everywhere. */
    int64_t set_aside;

    /* For positions: the first stored waiters' sequence numbers, up to `line_to_seq`. */
    int64_t *line;
    size_t line_length;
    int64_t line_to_seq;
    Fetch line_fetch;
} Waitlist;

typedef struct {
    Map by_key;     /* CodeKey. */
    Map by_ordinal; /* Code: the stored ones. */
    List stored;    /* Code: the first of the stored ones that were free, in order. */
    bool stored_complete;
    Fetch fetch;
    List added;    /* Code. */
    uint32_t gone; /* How many of `stored`, and then of `added`, are known not to be free. */
    bool reconciled;
    List changed; /* Code, the added ones included. */
} Pool;

/* What the rows say, as opposed to the tallies. */
typedef struct {
    Fetch fetch;
    bool applied;
    Tally tally;
    int64_t waiting;
    int64_t waiter_rows;
    int64_t free_codes;
    int64_t shown_codes; /* Issued or redeemed. */
    List differences;
    bool has_stray_waiters;
    bool has_stray_codes;
} Recount;

/* The numbers in the event's row besides its terms. */
typedef struct {
    Tally tally;
    int64_t waiting;
    int64_t option_count;
    int64_t version;
    int64_t last_seq;
    int64_t last_notice;
    int64_t last_code;
    int64_t codes_used_to;
    int64_t records_made;
    int64_t next_timer_ms;
    int64_t due_ms;
} Counts;

typedef enum {
    EVENT_ABSENT,
    EVENT_PRESENT,
    EVENT_LOCKED, /* By something else, so nothing is known of it. */
} Presence;

struct Event {
    Batch *batch;
    const char *name;
    Presence presence;
    bool is_new;
    int64_t id; /* 0 until it has a row. */
    const char *queue;
    Terms terms;
    Counts counts;
    Terms stored_terms;
    Counts stored_counts;

    Wants wants;
    Fetch options_fetch;
    Fetch records_fetch;
    bool expects_user_limit; /* A request of this batch sets one. */
    bool expects_recount;
    bool postponed; /* The transaction has no room to load it. */
    bool stalled;   /* None of its later requests can be decided before more is loaded. */

    Map names;
    Map users;
    Map options_by_name;
    Map option_sets;
    OptionSet *no_options;
    List options;       /* Option, also those that turned out not to exist. */
    List limited_users; /* User: those whose total was asked for. */
    List assumed_names; /* Name. */
    Expiry expiry;
    Waitlist waitlist;
    Pool pool;
    Recount recount;

    /* To be written. */
    List changed_registrations;
    List new_records;
    List new_timers;
    List restocks;
    List notices;
};

/* Each of these finds its thing, or makes an empty one that borrows the text. */
Name *event_name(Event *event, const char *text);
User *event_user(Event *event, const char *key);
Option *event_option(Event *event, const char *name);
Lane *event_lane(Event *event, OptionSet *options, int64_t quantity);
CodeKey *event_code_key(Event *event, const char *key);
Code *event_stored_code(Event *event, int64_t ordinal);

/* `names` is read only if the set is new, which event_known_option_set() tells by NULL. */
OptionSet *event_option_set(Event *event, const char *json, List names);
OptionSet *event_known_option_set(const Event *event, const char *json);

/* The form by which this event compares a user or a code. */
const char *event_key(const Event *event, Spelled text);

/* Whether a thing is loaded. If not, these see to it that it is wanted. */
bool event_has(Event *event, Fetch *fetch, bool *want);
bool event_has_item(Event *event, Fetch *fetch, List *wanted, const void *item);

/* Asks for a thing in the next round, even if an earlier part of it is here. Returns false if
 * that was done already. */
bool event_want_more(Event *event, Fetch *fetch);

/* Whether expiries or promotions are left for another transaction. */
bool event_is_unfinished(const Event *event);

/* Whether anything of it has to be written. */
bool event_is_changed(const Event *event);
