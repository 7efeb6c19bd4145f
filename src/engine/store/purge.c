/* Each statement is limited to the rows that were counted for it, so that it never reaches for the
 * row after them, which is another event's and may be locked. */
#include "store/purge.h"

#include <stdio.h>

#include "store/cart_count.h"
#include "store/sql/text.h"
#include "store/tables/tables.h"

#define STEP_ROWS 2000

#define OWNERS "headcount_notice_owners" INDEX("by_age")
#define LASTING_OWNERS " WHERE forget_ms IS NULL AND event_id=?n"

#define CARTS "headcount_carts" INDEX("by_age")
#define KEPT_CARTS " WHERE forget_ms IS NULL AND keeper_event_id=?n"

/* The database stores these numbers, so they must not change. */
enum {
    STAGE_RECORDS,
    STAGE_OTHERS,
    STAGE_MERGE
};

static bool is_deleted_plainly(TableId id)
{
    return id != TABLE_REGISTRATIONS && id != TABLE_RECORDS && id != TABLE_CARTS &&
           id != TABLE_NOTICE_OWNERS && id != TABLE_NOTICES && id != TABLE_DELETED_EVENTS &&
           id != TABLE_EVENTS && !table_of(id)->has_no_event;
}

static void commit(Purge *purge, Statements *statements)
{
    statements_add(statements, "COMMIT");
    purge->step = NULL;
}

static void note_progress(Purge *purge, Statements *statements, int64_t stage, const char *done_to)
{
    buffer_add(&statements->sql, "UPDATE headcount_deleted_events SET stage=");
    sql_add_optional(&statements->sql, stage);
    sql_add(&statements->sql, ",done_to=?s WHERE event_id=?n", done_to, purge->event_id);
    statements_end(statements, NULL, NULL);
    purge->step = commit;
}

static void merge_ids(Purge *purge, Statements *statements)
{
    bool has_more = id_merge_write(&purge->merge, statements);
    note_progress(purge, statements, has_more ? STAGE_MERGE : NONE, purge->merge.page_end);
}

static void start_merge(Purge *purge, Statements *statements)
{
    purge->merge = (IdMerge){purge->event_id, purge->forget_ms,
                             purge->stage == STAGE_MERGE ? purge->done_to : ""};
    id_merge_read(&purge->merge, statements);
    purge->step = merge_ids;
}

static void add_page(Buffer *sql, const Purge *purge)
{
    sql_add(sql, " WHERE event_id=?n AND seq>?n ORDER BY seq LIMIT ?n", purge->event_id,
            sql_number(purge->done_to), purge->counts[TABLE_REGISTRATIONS]);
}

/* An order lasts as long as any registration that it made. It takes two statements, because the
 * assignments of a join are made in no certain order. */
static void count_off_orders(Statements *statements, const char *page)
{
    static const char *const ENDINGS[] = {"o.registrations=o.registrations-l.n",
                                          "o.forget_ms=o.kept_until_ms WHERE o.registrations<=0"};
    for (size_t i = 0; i < COUNT_OF(ENDINGS); i++) {
        buffer_format(&statements->sql,
                      "UPDATE (SELECT order_name,COUNT(*) n FROM (SELECT order_name%s) r"
                      " WHERE order_name IS NOT NULL GROUP BY order_name) l"
                      " STRAIGHT_JOIN headcount_orders o" BY_KEY " ON o.name=l.order_name SET %s",
                      page, ENDINGS[i]);
        statements_end(statements, NULL, NULL);
    }
}

static void move_ids_of_registrations(const Purge *purge, Statements *statements)
{
    Buffer page = {0};
    buffer_add(&page, " FROM headcount_registrations" BY_KEY);
    add_page(&page, purge);
    sql_add(&statements->sql,
            "INSERT IGNORE INTO headcount_requests (event_id,id,fingerprint,refused,forget_ms)"
            " SELECT event_id,name,fingerprint,FALSE,?n FROM (SELECT event_id,name,fingerprint",
            purge->forget_ms);
    buffer_add(&statements->sql, buffer_text(&page));
    statements_add(statements, ") r WHERE fingerprint>=0");
    cart_count_lower(statements, (RemovedRegistrations){purge->event_id, purge->name,
                                                        buffer_text(&page), purge->forget_ms});
    count_off_orders(statements, buffer_text(&page));
    buffer_add(&statements->sql, "DELETE FROM headcount_registrations");
    add_page(&statements->sql, purge);
    statements_end(statements, NULL, NULL);
    buffer_free(&page);
}

/* They stay for a while, to lead an erasure to the event's notices. */
static void forget_owners_later(const Purge *purge, Statements *statements)
{
    sql_add(&statements->sql, "UPDATE " OWNERS " SET forget_ms=?n" LASTING_OWNERS " LIMIT ?n",
            purge->forget_ms, purge->event_id, purge->counts[TABLE_NOTICE_OWNERS]);
    statements_end(statements, NULL, NULL);
}

static void stop_keeping_carts(const Purge *purge, Statements *statements)
{
    sql_add(&statements->sql,
            "UPDATE " CARTS
            " SET keeper_event_id=NULL,forget_ms=IF(registrations>0,NULL,?n)" KEPT_CARTS
            " LIMIT ?n",
            purge->forget_ms, purge->event_id, purge->counts[TABLE_CARTS]);
    statements_end(statements, NULL, NULL);
}

static void delete_others(Purge *purge, Statements *statements)
{
    bool has_more = false;
    for (TableId id = 0; id < TABLE_COUNT; id++) {
        has_more |= purge->counts[id] == STEP_ROWS;
        if (!is_deleted_plainly(id) || !purge->counts[id])
            continue;
        buffer_format(&statements->sql, "DELETE FROM %s", table_of(id)->name);
        sql_add(&statements->sql, " WHERE event_id=?n LIMIT ?n", purge->event_id,
                purge->counts[id]);
        statements_end(statements, NULL, NULL);
    }
    if (purge->counts[TABLE_NOTICE_OWNERS])
        forget_owners_later(purge, statements);
    if (purge->counts[TABLE_CARTS])
        stop_keeping_carts(purge, statements);
    bool has_registrations = purge->counts[TABLE_REGISTRATIONS];
    if (has_registrations)
        move_ids_of_registrations(purge, statements);
    if (has_more)
        note_progress(purge, statements, STAGE_OTHERS,
                      has_registrations ? purge->page_end : purge->done_to);
    else
        start_merge(purge, statements);
}

static void on_page_row(void *context, char **row)
{
    Purge *purge = context;
    purge->counts[purge->stage == STAGE_RECORDS ? TABLE_RECORDS : TABLE_REGISTRATIONS] =
        sql_number(row[0]);
    snprintf(purge->page_end, sizeof purge->page_end, "%s", row[1] ? row[1] : "");
}

static void on_count_row(void *context, char **row)
{
    *(int64_t *)context = sql_number(row[0]);
}

static void count_others(Purge *purge, Statements *statements)
{
    sql_add(&statements->sql,
            "SELECT COUNT(*),MAX(seq) FROM (SELECT seq FROM headcount_registrations" BY_KEY
            " WHERE event_id=?n AND seq>?n ORDER BY seq LIMIT ?i) r",
            purge->event_id, sql_number(purge->done_to), STEP_ROWS);
    statements_end(statements, on_page_row, purge);
    for (TableId id = 0; id < TABLE_COUNT; id++) {
        if (!is_deleted_plainly(id))
            continue;
        buffer_format(&statements->sql, "SELECT COUNT(*) FROM (SELECT 1 FROM %s" BY_KEY,
                      table_of(id)->name);
        sql_add(&statements->sql, " WHERE event_id=?n LIMIT ?i) r", purge->event_id, STEP_ROWS);
        statements_end(statements, on_count_row, &purge->counts[id]);
    }
    sql_add(&statements->sql,
            "SELECT COUNT(*) FROM (SELECT 1 FROM " OWNERS LASTING_OWNERS " LIMIT ?i) r",
            purge->event_id, STEP_ROWS);
    statements_end(statements, on_count_row, &purge->counts[TABLE_NOTICE_OWNERS]);
    sql_add(&statements->sql,
            "SELECT COUNT(*) FROM (SELECT 1 FROM " CARTS KEPT_CARTS " LIMIT ?i) r", purge->event_id,
            STEP_ROWS);
    statements_end(statements, on_count_row, &purge->counts[TABLE_CARTS]);
    purge->step = delete_others;
}

static void empty_records(Purge *purge, Statements *statements)
{
    sql_add(&statements->sql,
            "UPDATE headcount_requests" BY_KEY " SET outcome=NULL,forget_ms=?n"
            " WHERE event_id=?n AND id>?s ORDER BY id LIMIT ?n",
            purge->forget_ms, purge->event_id, purge->done_to, purge->counts[TABLE_RECORDS]);
    statements_end(statements, NULL, NULL);
    if (purge->counts[TABLE_RECORDS] == STEP_ROWS) {
        note_progress(purge, statements, STAGE_RECORDS, purge->page_end);
        return;
    }
    purge->stage = STAGE_OTHERS;
    purge->done_to[0] = '\0';
    count_others(purge, statements);
}

static void count_records(Purge *purge, Statements *statements)
{
    sql_add(&statements->sql,
            "SELECT COUNT(*),MAX(id) FROM (SELECT id FROM headcount_requests" BY_KEY
            " WHERE event_id=?n AND id>?s ORDER BY id LIMIT ?i) r",
            purge->event_id, purge->done_to, STEP_ROWS);
    statements_end(statements, on_page_row, purge);
    purge->step = empty_records;
}

static void go_on(Purge *purge, Statements *statements)
{
    if (!purge->event_id)
        commit(purge, statements);
    else if (purge->stage == STAGE_MERGE)
        start_merge(purge, statements);
    else
        (purge->stage == STAGE_RECORDS ? count_records : count_others)(purge, statements);
}

static void on_event_row(void *context, char **row)
{
    Purge *purge = context;
    purge->event_id = sql_number(row[0]);
    purge->forget_ms = sql_number(row[1]);
    purge->stage = sql_number(row[2]);
    snprintf(purge->done_to, sizeof purge->done_to, "%s", row[3]);
    snprintf(purge->name, sizeof purge->name, "%s", row[4]);
}

static void lock_event(Purge *purge, Statements *statements)
{
    statements_add(statements, "BEGIN");
    buffer_add(&statements->sql,
               "SELECT event_id,forget_ms,stage,done_to,name FROM headcount_deleted_events" INDEX(
                   "by_stage") " WHERE stage IS NOT NULL LIMIT 1 FOR UPDATE SKIP LOCKED");
    statements_end(statements, on_event_row, purge);
    purge->step = go_on;
}

static void next_statements(Task *task, Statements *statements)
{
    Purge *purge = (Purge *)task;
    if (purge->step)
        purge->step(purge, statements);
}

void purge_init(Purge *purge)
{
    *purge = (Purge){.task.next = next_statements, .step = lock_event};
}
