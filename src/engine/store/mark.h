/* A mark says how far a queue's database has got. The daemon keeps one in Redis, and a database
 * that is behind it has lost commits that were answered, or is another database.
 *
 * A mark is the queue's epoch and that epoch's bookmarks. Each transaction that changes anything
 * writes its serial number to a bookmark, in a slot that no other open transaction has. One count
 * of commits would not do: all transactions would wait for its row. */
#pragma once

#include "base/config.h"
#include "store/sql/statements.h"

#define MARK_SLOTS MAX_CONNECTIONS

/* No database is behind a zeroed Mark. */
typedef struct {
    int64_t epoch;
    int64_t serials[MARK_SLOTS];
} Mark;

typedef struct {
    int slot;
    int64_t serial;
} Bookmark;

/* A comparison of the database with a mark, which also reads the database's clock. */
typedef struct {
    Mark expected;
    Mark found; /* Its epoch is 0 if the database does not know the queue. */
    int64_t schema_version;
    int64_t now_ms;
    uint64_t received_ns; /* When `now_ms` arrived, by uv_hrtime(). */
} MarkCheck;

typedef enum {
    STANDING_CURRENT,
    STANDING_LATER_EPOCH,
    STANDING_BEHIND,
    STANDING_LATER_SCHEMA, /* A later release has begun its migration. */
} Standing;

/* The text that Redis keeps. An empty one gives a zeroed Mark. */
void mark_format(const Mark *mark, Buffer *text);
Mark mark_parse(const char *text);

/* Adds the statement that fills in `check`, which it borrows until the statement has run. */
void mark_check_add(MarkCheck *check, Statements *statements, const char *queue_id,
                    const Mark *expected);
Standing mark_check_standing(const MarkCheck *check);

void mark_add_bookmark(Statements *statements, const char *queue_id, int64_t epoch,
                       Bookmark bookmark);
