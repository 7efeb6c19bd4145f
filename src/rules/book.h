/* One transaction's worth of deciding: some requests, the events that they name, and the time.
 * This is the rules' front door. It is pure: it does no I/O and reads no clock.
 *
 *     add requests; fill in the events' rows and `now_ms`
 *     while (!book_advance(book))
 *         load what the events want
 *     write the events' changes, and commit
 *     send the entries' replies
 *
 * The book borrows its requests and owns all else, until book_free(). */
#pragma once

#include "base/buffer.h"
#include "rules/event.h"
#include "rules/journal.h"

typedef struct {
    const Request *request;
    Event **events;     /* One for each of the request's parts. */
    const Reply *reply; /* NULL at the end: it is left for a later transaction. */
} Entry;

struct Book {
    Arena arena;
    int64_t now_ms;
    const char *queue; /* The prefix that the requests came by. */

    /* Skips looking up ids, which are nearly always new. Unique keys, and the Wants that are left
     * when the book is done, catch the rest; then the work must be thrown away. */
    bool assumes_new_ids;
    bool assumed_wrongly;
    bool met_known_id;

    /* Mends the tallies, and leaves expiry and promotion to a daemon's sweep. */
    bool only_recounts;

    List entries; /* Entry, in the order that they were pushed for each event. */
    List events;
    Map events_by_name;
    Map events_by_id; /* The store's, by the id as its rows spell it. */

    uint32_t round;
    bool wants_rows;
    bool is_planned;
    bool made_progress;
    int64_t chores_left;
    int64_t planned_rows;
    size_t reply_bytes;
    size_t lanes_walked;
    Journal journal;
    Buffer scratch;
};

/* Every change that a move makes goes through these, so that it can be taken back. */
#define SET(book, field, value) \
    (journal_save(&(book)->journal, &(field), sizeof(__typeof__(field))), (void)((field) = (value)))
#define ADD(book, field, amount) SET(book, field, (field) + (amount))
#define APPEND(book, list, item)                            \
    (journal_save(&(book)->journal, &(list), sizeof(List)), \
     list_append(&(list), &(book)->arena, item))

void book_init(Book *book, const char *queue);
void book_free(Book *book);

/* Finds or adds an event, absent until the store says otherwise. One that no request names gets
 * its expiries and promotions only. */
Event *book_event(Book *book, const char *name);
Entry *book_add(Book *book, const Request *request);

/* Decides as far as the loaded rows allow. Returns false if it wants more. */
bool book_advance(Book *book);

/* Whether the transaction is as large as it may get. It never is before it has done something. */
bool book_is_full(const Book *book);
