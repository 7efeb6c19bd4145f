/* The rows that the rules ask for. Between two rounds of deciding, a provider hands each need its
 * rows with need_deliver(), taking the kinds in the order below. The store is one provider, and the
 * tests have another. The context's arena owns the needs.
 *
 * A function named ..._need_... returns true while something is missing, and has then asked for it.
 */
#pragma once

#include "rules/context.h"
#include "rules/state.h"

/* Each says what type its rows have, and which of the event's rows they are. */
typedef enum {
    /* All that there are. */
    NEED_OPTIONS,        /* OptionRow */
    NEED_LANES,          /* LaneRow */
    NEED_OPERATION,      /* OperationRow */
    NEED_LOTTERY,        /* LotteryRow */
    NEED_SEAT_GAPS,      /* SeatGapsRow */
    NEED_DELETED_EVENTS, /* DeletedEventRow: those that had its name. */

    /* Those whose key is `text`. Registrations come before records, because clearing a deleted
     * event away moves ids from the first to the second. */
    NEED_REGISTRATION, /* RegistrationRow */
    NEED_RECORD,       /* RecordRow */
    NEED_CART,         /* CartRow, of whatever events. */
    NEED_ORDER,        /* OrderRow, whatever the event. The provider locks it. */
    NEED_ORDER_RECORD, /* OrderRecordRow, of the order that has the event's name. */
    NEED_USER_TOTAL,   /* UserTotalRow */
    NEED_USER_COUNTS,  /* UserCountRow, one for each registration. */
    NEED_USER_SUMS,    /* UserCountRow, added up. */
    NEED_USER_LIVE,    /* ListedRow: the user's live registrations. */
    NEED_CODE,         /* CodeRow */
    NEED_SEAT,         /* SeatRow */
    NEED_NOTICE_OWNER, /* NoticeOwnerRow: the lasting one of the user whose hash is `number`. */

    /* Those whose number is `from` to `to`. */
    NEED_REGISTRATIONS, /* RegistrationRow */
    NEED_DUE_HOLDS,     /* RegistrationRow, if it is held. */
    NEED_CODES,         /* CodeRow */
    NEED_RUNS,          /* RunRow */

    /* Pages: the first `limit`, in order, from `from` to `to`, or after `text`. */
    NEED_TIMERS,             /* TimerRow, by time. */
    NEED_CODE_TIMERS,        /* TimerRow, by time. */
    NEED_TURNS,              /* WaiterRow, by turn. */
    NEED_LANE_WAITERS,       /* RegistrationRow: those in lane `number`, by turn. */
    NEED_RETURNED_CODES,     /* CodeRow, by ordinal. */
    NEED_FREE_CODES,         /* CodeRow, by ordinal. */
    NEED_USER_LIVE_PAGE,     /* ListedRow: the live registrations of user `text`, by seq. */
    NEED_USER_REGISTRATIONS, /* RegistrationRow: all of user `text`, by seq. */
    NEED_LIVE_REGISTRATIONS, /* RegistrationRow, by seq. */
    NEED_FORMER_USER,        /* FormerUserRow: those of user `text`. */
    NEED_OWNED_NOTICES, /* NoticeOwnerRow: the lasting ones of the user whose hash is `number`. */
    NEED_NOTICES,       /* NoticeRow, by number. */
    NEED_OLD_ENDED,    /* RegistrationRow, by seq, without data: the cancelled and expired ones that
                          were made before `number`, but for a lottery's list. */
    NEED_OLD_FINISHED, /* The same, with the confirmed ones that have no wish. */
    NEED_LASTING_RECORDS,    /* LastingRow, by id. */
    NEED_KEPT_CARTS,         /* LastingRow, by id: the carts whose keeper the event is. */
    NEED_OLD_SUPPLY,         /* RestockRow: those made before `number`, by seq. */
    NEED_STRAY_FORMER_USERS, /* FormerUserRow, by user, from `text` on: those whose registration is
                                gone. */
    NEED_STRAY_OWNERS, /* NoticeOwnerRow, by user hash: the lasting ones whose registration is gone,
                          unless the event has an undelivered notice. */
    NEED_NAMES,        /* EntryRow: every registration, by name. */
    NEED_ENTRIES,      /* EntryRow: those with a priority, by seq. */
    NEED_RANKED_ENTRIES, /* RankedEntryRow, by sort key. */

    /* For a recount. */
    NEED_COUNTS,       /* CountRow */
    NEED_COUNTS_PAGE,  /* CountRow: of the registrations `from` to `to`. */
    NEED_WAITER_COUNT, /* SumsRow: waiters. */
    NEED_CODE_COUNTS,  /* SumsRow, of the ordinals `from` to `to`: free, handed out, held, and free
                          up to `number`. */
    NEED_ALL_TOTALS,   /* UserTotalRow */
    NEED_ALL_RUNS,     /* RunRow */
    NEED_TAKEN_SEATS,  /* TakenSeatRow */
    NEED_STRAY_SEATS,  /* TakenSeatRow: those whose registration has no places. */

    NEED_KIND_COUNT
} NeedKind;

typedef struct {
    int64_t sums[4];
} SumsRow;

typedef struct Need Need;

/* The row lasts for the call. Its texts last as long as the arena, unless the need is light. Unless
 * the need is a page, the row may be for another need of the same kind and event. */
typedef void RowReceiver(Context *context, const Need *need, const void *row);

struct Need {
    NeedKind kind;
    bool is_loaded;
    bool is_light; /* Only a number is kept of each row, so it counts for less in the budget. */
    Event *event;
    RowReceiver *receive;
    void *owner; /* For the receiver. */
    const char *text;
    int64_t number;
    int64_t from, to;
    int64_t limit; /* For other kinds than pages, only how many rows to expect beyond one. */
    /* How many rows the event's own row vouches for. With fewer, the event is damaged. */
    int64_t least_rows;
    int64_t row_count;
};

/* Adds the need, even if the same rows were asked for before. */
Need *need_add(Context *context, Need need);

/* These change a need that is not loaded yet. The second adds one number to its range. */
void need_set_limit(Context *context, Need *need, int64_t limit);
void need_extend(Context *context, Need *need);

/* Adds the need and keeps it in `*asked`, unless that holds one already. An event that has no row
 * yet needs nothing. */
bool need_once(Context *context, const Need **asked, Need need);

/* Asks for the next page, unless one is on its way. It always returns true. */
bool need_page(Context *context, const Need **last_page, Need need);

static inline bool need_is_loaded(const Need *need)
{
    return need && need->is_loaded;
}

static inline bool need_was_last_page(const Need *page)
{
    return need_is_loaded(page) && page->row_count < page->limit;
}

void need_deliver(Context *context, Need *need, const void *row);

/* Once every need has had its rows: an event that got fewer than its `least_rows`, or NULL. The
 * rules must then not go on, unless they only recount. */
const Event *needs_find_damaged(const Context *context);

/* Once every need has had its rows. */
void needs_end_round(Context *context);
