#include "store/mark.h"

#include <stdlib.h>
#include <uv.h>

#include "store/schema.h"
#include "store/sql/text.h"

void mark_format(const Mark *mark, Buffer *text)
{
    int slot_count = MARK_SLOTS;
    while (slot_count && !mark->serials[slot_count - 1])
        slot_count--;
    buffer_add_number(text, mark->epoch);
    for (int slot = 0; slot < slot_count; slot++) {
        buffer_add_char(text, ' ');
        buffer_add_number(text, mark->serials[slot]);
    }
}

Mark mark_parse(const char *text)
{
    char *rest;
    Mark mark = {strtoll(text, &rest, 10)};
    for (int slot = 0; slot < MARK_SLOTS; slot++)
        mark.serials[slot] = strtoll(rest, &rest, 10);
    return mark;
}

/* There is a row for each bookmark, and one with NULLs if there is none. */
static void on_row(void *context, char **row)
{
    MarkCheck *check = context;
    check->now_ms = sql_number(row[0]);
    check->received_ns = uv_hrtime();
    check->schema_version = MAX_OF(sql_number(row[1]), sql_number(row[2]));
    check->found.epoch = row[3] ? sql_number(row[3]) : 0;
    int64_t slot = row[4] ? sql_number(row[4]) : -1;
    if (slot >= 0 && slot < MARK_SLOTS)
        check->found.serials[slot] = sql_number(row[5]);
}

void mark_check_add(MarkCheck *check, Statements *statements, const char *queue_id,
                    const Mark *expected)
{
    *check = (MarkCheck){.expected = *expected};
    sql_add(&statements->sql,
            "SELECT " SQL_NOW_MS ",(SELECT MAX(version) FROM headcount_schema),q.schema_version,"
            "q.epoch,b.slot,b.serial FROM (SELECT 1) one LEFT JOIN headcount_marks q ON q.id=?s"
            " LEFT JOIN headcount_bookmarks b ON b.queue_id=q.id AND b.epoch=q.epoch",
            queue_id);
    statements_end(statements, on_row, check);
}

/* An epoch is raised only in a database that has passed this check, so a later epoch vouches for
 * the bookmarks of the earlier ones. */
Standing mark_check_standing(const MarkCheck *check)
{
    const Mark *found = &check->found, *expected = &check->expected;
    if (check->schema_version > schema_version())
        return STANDING_LATER_SCHEMA;
    if (found->epoch != expected->epoch)
        return found->epoch > expected->epoch ? STANDING_LATER_EPOCH : STANDING_BEHIND;
    for (int slot = 0; slot < MARK_SLOTS; slot++)
        if (found->serials[slot] < expected->serials[slot])
            return STANDING_BEHIND;
    return STANDING_CURRENT;
}

void mark_add_bookmark(Statements *statements, const char *queue_id, int64_t epoch,
                       Bookmark bookmark)
{
    sql_add(
        &statements->sql,
        "INSERT INTO headcount_bookmarks VALUES (?s,?n,?i,?n) ON DUPLICATE KEY UPDATE serial=?n",
        queue_id, epoch, bookmark.slot, bookmark.serial, bookmark.serial);
    statements_end(statements, NULL, NULL);
}
