/* What is known of one event: its own row, and a place for each part to keep the rows that it has
 * loaded or made. Nothing is written before a transaction's end, so a row that is loaded is always
 * from before its changes, and never replaces one that is already here.
 *
 * Each table has a row type, whose members are its columns: int64_t, with NONE for NULL, or text.
 */
#pragma once

#include "rules/reply.h"
#include "rules/request.h"

typedef struct {
    const char *name;
    const char *queue; /* The prefix that gets its notices. */
    EventSettings settings;
    Tally tally;
    int64_t redeemed;      /* Of the confirmed places. */
    int64_t incoming;      /* Of the capacity: not on the shelf yet. */
    int64_t goods_missing; /* See places/stock.h. */
    int64_t withheld;      /* What is available but not room. Only the views read it. */
    int64_t archived_redeemed;
    int64_t archived_before_ms; /* The latest `before` of any `archive`, or 0. */
    int64_t waiting;
    int64_t wishes;
    int64_t entered;
    int64_t option_count;
    int64_t held_codes;
    int64_t returned_codes;
    int64_t seat_count;
    int64_t run_count;
    int64_t user_totals;
    int64_t version;
    int64_t last_seq;
    int64_t last_notice;
    int64_t last_change;
    int64_t last_code;
    int64_t codes_used_to;
    int64_t kinds_of_ids; /* See id_filter_may_have(). */
    int64_t next_timer_ms;
    int64_t next_code_timer_ms;
    int64_t due_ms;
    int64_t cancelled;
    int64_t has_operation;
    int64_t lottery_stage; /* That of its lottery's row, or 0 while there is none. */
    int64_t old_ids_until_ms;
    int64_t ticket_key[2]; /* Secret. See places/tickets.h. */
} EventRow;

typedef enum {
    EVENT_ABSENT,
    EVENT_PRESENT,
    EVENT_LOCKED, /* By something else, so nothing is known of it. */
} Presence;

typedef struct Event {
    Arena *arena; /* Owns the event and all that belongs to it. */
    Presence presence;
    int64_t id; /* 0 until it has a row. */
    EventRow row;
    const struct Kind *kind;
    const EventRow *stored; /* As it was loaded. For a new event, as it is before any setting. */

    /* When the oldest of its undecided requests can have been pushed, whether or not that is in
     * this batch. The batch's owner sets it. See holds_are_over(). */
    int64_t earliest_push_ms;

    bool is_postponed; /* The transaction has no room to load it. */
    bool is_blocked;   /* None of its later requests can be decided in this round. */
    bool has_writes;
    bool limits_users; /* So what each user has is kept count of. */
    bool needs_commit; /* Its later requests wait for a transaction that starts from its rows. */
    uint32_t prefetch_ended_round; /* The last in which prefetching came to an operation. */
    int64_t awaited_rows;          /* Its needs' `least_rows` that have not come. */
    int64_t served_change;         /* The change after which the line was last served, or NONE. */
    int64_t set_aside;
    List assumed_ids; /* Those that were taken to be new, some of them twice. See ids/ids.h. */
    List walk;        /* Scratch space for serving the line. */

    /* Each is NULL until its module has something to keep for this event. */
    struct Options *options;
    struct Registrations *registrations;
    struct Tickets *tickets;
    struct Records *records;
    struct Deletion *deletion;
    struct Users *users;
    struct Lanes *lanes;
    struct DueTimers *due_holds;
    struct Lottery *lottery;
    struct Operation *operation;
    struct Recount *recount;

    /* The same for the kinds. */
    struct DueTimers *due_codes;
    struct CodeRows *code_rows;
    struct FreeCodes *free_codes;
    struct Codes *codes;
    struct CodeRecount *code_recount;
    struct SeatGaps *seat_gaps;
    struct Runs *runs;
    struct Seats *seats;
    struct SeatRecount *seat_recount;
} Event;

typedef struct {
    int64_t seq;
    const char *producer;
    int64_t quantity;
    int64_t created_ms;
} RestockRow;

/* A part's own state, zeroed on first use. */
#define EVENT_PART(event, member)      \
    ((event)->member ? (event)->member \
                     : ((event)->member = arena_alloc((event)->arena, sizeof *(event)->member)))

/* It starts absent, and borrows the name. */
void event_init(Event *event, Arena *arena, const char *name);

/* Makes it present, as stored. The row's texts must last as long as the arena. */
void event_load(Event *event, int64_t id, const EventRow *row);

/* The form by which this event compares a user or a code. */
static inline const char *event_key(const Event *event, Spelled text)
{
    return event->row.settings.case_sensitive ? text.spelling : text.folded;
}

static inline int64_t event_hold_seconds(const Event *event, const Request *request)
{
    return request->seconds ? request->seconds : event->row.settings.hold_seconds;
}

static inline int64_t event_available(const Event *event)
{
    return tally_available(event->row.tally, event->row.settings.capacity);
}

/* Nobody who fits is in line, and what is set aside is current. Any change ends that. */
static inline bool event_is_served(const Event *event)
{
    return event->served_change == event->row.last_change;
}

static inline int64_t event_line_length(const Event *event)
{
    return event->row.waiting + event->row.wishes;
}

/* At least as many as a recount reads. */
static inline int64_t event_numbered_rows(const Event *event)
{
    return event->row.last_seq + event->row.last_code;
}
