#include "store/id_merge.h"

#include <stdio.h>

#include "rules/ids/deletion.h"
#include "store/sql/text.h"
#include "store/tables/table.h"

#define PAGE_IDS 2000

#define PAGE                                           \
    "(SELECT id old_id FROM headcount_requests" BY_KEY \
    " WHERE event_id=?n AND id>?s ORDER BY id LIMIT ?n) r"
#define INSERT_RECORDS "INSERT INTO headcount_requests (event_id,id,fingerprint,refused,forget_ms)"

static void on_keeper_row(void *context, char **row)
{
    ((IdMerge *)context)->keeper_id = sql_number(row[0]);
}

static void on_page_row(void *context, char **row)
{
    IdMerge *merge = context;
    merge->count = sql_number(row[0]);
    snprintf(merge->page_end, sizeof merge->page_end, "%s", row[1] ? row[1] : "");
}

void id_merge_read(IdMerge *merge, Statements *statements)
{
    sql_add(&statements->sql,
            "SELECT k.event_id FROM headcount_deleted_events d" BY_KEY
            " STRAIGHT_JOIN headcount_deleted_events k FORCE INDEX(by_name) ON k.name=d.name"
            " WHERE d.event_id=?n ORDER BY k.event_id LIMIT 1 FOR UPDATE",
            merge->event_id);
    statements_end(statements, on_keeper_row, merge);
    sql_add(&statements->sql, "SELECT COUNT(*),MAX(old_id) FROM " PAGE, merge->event_id,
            merge->done_to, (int64_t)PAGE_IDS);
    statements_end(statements, on_page_row, merge);
}

/* Copies a page of ids to the keeper. The keeper already has an id that was forgotten and then used
 * again. */
static void copy_page(const IdMerge *merge, Statements *statements)
{
    sql_add(&statements->sql,
            INSERT_RECORDS " SELECT ?n,old_id,0,FALSE,?n FROM " PAGE
                           " ON DUPLICATE KEY UPDATE fingerprint=0,forget_ms=?n",
            merge->keeper_id, merge->forget_ms, merge->event_id, merge->done_to, merge->count,
            merge->forget_ms);
    statements_end(statements, NULL, NULL);
}

/* A deleted event's row remembers the id of its delete_event. The keeper's row will now last as
 * long as the newest merged event's would have, which is too long for the keeper's own
 * delete_event. So the ids of both deletions become records, each with its own time. */
static void copy_ids_of_deletions(const IdMerge *merge, Statements *statements)
{
    sql_add(&statements->sql,
            INSERT_RECORDS
            " SELECT ?n,request_id,?n,FALSE,until_ms FROM"
            " (SELECT request_id,forget_ms until_ms FROM headcount_deleted_events" BY_KEY
            " WHERE event_id IN (?n,?n) AND request_id<>'') d"
            " ON DUPLICATE KEY UPDATE fingerprint=?n,forget_ms=until_ms",
            merge->keeper_id, DELETION_FINGERPRINT, merge->keeper_id, merge->event_id,
            DELETION_FINGERPRINT);
    statements_end(statements, NULL, NULL);
    sql_add(&statements->sql,
            "UPDATE headcount_deleted_events SET request_id='',forget_ms=GREATEST(forget_ms,?n)"
            " WHERE event_id=?n",
            merge->forget_ms, merge->keeper_id);
    statements_end(statements, NULL, NULL);
}

bool id_merge_write(const IdMerge *merge, Statements *statements)
{
    if (merge->keeper_id == merge->event_id)
        return false;
    if (merge->count)
        copy_page(merge, statements);
    copy_ids_of_deletions(merge, statements);
    if (merge->count == PAGE_IDS)
        return true;
    sql_add(&statements->sql, "DELETE FROM headcount_deleted_events WHERE event_id=?n",
            merge->event_id);
    statements_end(statements, NULL, NULL);
    return false;
}
