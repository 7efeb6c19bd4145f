/* Reading rows straight into JSON, for the console's pages. Every call blocks, and none takes a
 * lock. After a failure the later calls do nothing, so the caller checks once, at the end. */
#pragma once

#include "base/list.h"
#include "store/client/query.h"

/* The rows in one page of a list. */
#define PAGE_ROWS 50

/* The rows that one search looks through. A later question can go on from where it stopped. */
#define SEARCHED_ROWS 20000

/* Whether the event `e` has goods, which are shipped, and not guests, who are checked in. No
 * setting says so. An event has goods if some are on their way, or if its first restock named a
 * producer or came before its first registration. */
#define SQL_IS_GOODS                                                                   \
    "(e.incoming > 0 OR COALESCE((SELECT s.producer IS NOT NULL OR s.seq <= COALESCE(" \
    "(SELECT seq FROM headcount_registrations FORCE INDEX (PRIMARY)"                   \
    " WHERE event_id = e.id ORDER BY seq LIMIT 1), s.seq)"                             \
    " FROM headcount_restocks s WHERE s.event_id = e.id ORDER BY s.seq LIMIT 1), 0))"

/* What a page asks for. Each is UTF-8, and empty if it was not given. */
typedef struct {
    const char *event;
    const char *name; /* Of a registration, a seat or a user. */
    const char *search;
    const char *status;
    const char *option;
    const char *from; /* The `next` of an earlier answer. */
} Question;

/* The work on one question. The first four members are borrowed, and the rest start zeroed. */
typedef struct {
    MYSQL *mysql;
    const Question *question;
    Buffer *out; /* An open JSON object, which gets the answer's members. */
    Problem *problem;
    Buffer sql; /* The caller writes each statement here, and each call below runs and clears it. */
    int64_t event_id;
    bool has_failed;
    bool is_missing; /* The reading failed because what was asked for does not exist. */
    Arena arena;
} Reading;

void reading_free(Reading *reading);

/* Fails the reading, unless it has failed already. */
void reading_note_missing(Reading *reading, const char *thing, const char *name);

/* Sets `event_id` to that of the question's event, which must exist. */
void reading_find_event(Reading *reading);

/* Adds a member with an object for each row, named as its columns are. Returns their number. */
int64_t reading_add_rows(Reading *reading, const char *key);

/* The first value of the first row, or else "" or 0. The arena owns the text. */
const char *reading_text(Reading *reading);
int64_t reading_number(Reading *reading);

/* The first value of each row. The arena owns them. */
List reading_texts(Reading *reading);

/* The question's `from` as a number, or `fallback`. */
int64_t reading_from(const Reading *reading, int64_t fallback);

/* The forms in which a typed user or code can be stored. */
typedef struct {
    const char *exact;
    const char *folded;
} TypedName;

TypedName reading_typed_name(Reading *reading, const char *text);
