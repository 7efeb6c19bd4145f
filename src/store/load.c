#include "store/load.h"

#include "rules/lane.h"
#include "store/rows.h"
#include "store/sql/bulk.h"
#include "store/sql/lookup.h"
#include "store/sql/text.h"

#define IS_LIVE " AND state IN ('confirmed','held','waiting')"
#define REGISTRATIONS_BY(index) " FROM headcount_registrations r FORCE INDEX(" index ") WHERE "
#define CODES_BY(index)                                                                       \
    "SELECT c.event_id," CODE_COLUMNS ",r.name FROM headcount_codes c FORCE INDEX(" index ")" \
    " LEFT JOIN headcount_registrations r FORCE INDEX(PRIMARY)"                               \
    " ON r.event_id=c.event_id AND r.seq=c.registration_seq WHERE "

/* A user with up to this many live registrations gets them all at once; others by the page. */
#define USER_ROWS 32

typedef void RowReader(Event *event, char **row);

/* For statements about several events, whose rows start with the event's id. */
typedef struct {
    const Batch *batch;
    RowReader *read;
} SharedRows;

/* For statements about one event. */
typedef struct {
    Event *event;
    RowReader *read;
} OwnRows;

/* For a page of waiters, free codes or a user's registrations. One that is not full is the last. */
typedef struct {
    Event *event;
    Lane *lane;
    int64_t rows_left;
} Page;

static void on_shared_row(void *context, char **row)
{
    const SharedRows *rows = context;
    rows->read(map_get(&rows->batch->events_by_id, row[0]), row + 1);
}

static SharedRows *shared_rows(Batch *batch, RowReader *read)
{
    SharedRows *rows = ARENA_NEW(&batch->arena, SharedRows);
    *rows = (SharedRows){batch, read};
    return rows;
}

static void on_own_row(void *context, char **row)
{
    const OwnRows *rows = context;
    rows->read(rows->event, row);
}

static void end_own_statement(Statements *statements, Event *event, RowReader *read)
{
    OwnRows *rows = ARENA_NEW(&event->batch->arena, OwnRows);
    *rows = (OwnRows){event, read};
    statements_end(statements, on_own_row, rows);
}

static void read_registration(Event *event, char **row)
{
    rows_read_registration(event, row);
}

static void read_user_oldest(Event *event, char **row)
{
    rows_read_user_oldest(event, row);
}

static void read_code(Event *event, char **row)
{
    rows_read_code(event, row);
}

static const void *wanted(const Event *event, size_t offset)
{
    return (const char *)&event->wants + offset;
}

/* All of an event's rows in a table, for each event that wants them. */
static void load_whole(Statements *statements, Batch *batch)
{
    static const struct {
        size_t want;
        const char *head;
        RowReader *read;
    } TABLES[] = {
#define WHOLE(columns, table) \
    "SELECT event_id," columns " FROM " table " FORCE INDEX(PRIMARY) WHERE event_id IN ("
        {offsetof(Wants, options), WHOLE(OPTION_COLUMNS, "headcount_options"), rows_read_option},
        {offsetof(Wants, lanes), WHOLE(LANE_COLUMNS, "headcount_lanes"), rows_read_lane},
        {offsetof(Wants, all_records), WHOLE(RECORD_COLUMNS, "headcount_requests"),
         rows_read_record},
    };
    for (size_t i = 0; i < COUNT_OF(TABLES); i++) {
        Bulk bulk = {statements, TABLES[i].head, ")", on_shared_row,
                     shared_rows(batch, TABLES[i].read)};
        EACH (const Event, event, batch->events)
            if (*(const bool *)wanted(event, TABLES[i].want))
                buffer_add_number(bulk_next(&bulk), event->id);
        bulk_end(&bulk);
    }
}

static const char *text_of_name(const void *name)
{
    return ((const Name *)name)->text;
}

static const char *text_of_user(const void *user)
{
    return ((const User *)user)->key;
}

static const char *text_of_user_with_few_rows(const void *user)
{
    return ((const User *)user)->stored_rows <= USER_ROWS ? text_of_user(user) : NULL;
}

static const char *text_of_code_key(const void *key)
{
    return ((const CodeKey *)key)->key;
}

static const struct {
    size_t want;
    const char *head;
    const char *condition;
    const char *tail;
    const char *(*text_of)(const void *item); /* NULL skips it. */
    RowReader *read;
} LOOKUPS[] = {
    {offsetof(Wants, registrations),
     "SELECT event_id," REGISTRATION_COLUMNS REGISTRATIONS_BY("by_name"), "event_id=?n AND name",
     "", text_of_name, read_registration},
    {offsetof(Wants, records),
     "SELECT event_id," RECORD_COLUMNS " FROM headcount_requests FORCE INDEX(PRIMARY) WHERE ",
     "event_id=?n AND id", "", text_of_name, rows_read_record},
    {offsetof(Wants, user_totals),
     "SELECT event_id," USER_TOTAL_COLUMNS REGISTRATIONS_BY("by_user"), "event_id=?n AND user_key",
     IS_LIVE " GROUP BY user_key,event_id", text_of_user, rows_read_user_total},
    {offsetof(Wants, user_oldest),
     "SELECT event_id," USER_OLDEST_COLUMNS REGISTRATIONS_BY("by_user"), "event_id=?n AND user_key",
     IS_LIVE, text_of_user_with_few_rows, read_user_oldest},
    {offsetof(Wants, code_keys), CODES_BY("by_key"), "c.event_id=?n AND c.code_key", "",
     text_of_code_key, read_code},
};

/* The server sorts and searches the keys, and is a third faster if they come sorted. */
static List sorted_texts(Arena *arena, List items, const char *(*text_of)(const void *item))
{
    List texts = {0};
    EACH (const void, item, items)
        if (text_of(item))
            list_append(&texts, arena, text_of(item));
    list_sort_texts(&texts);
    return texts;
}

static void load_by_text(Statements *statements, Batch *batch)
{
    for (size_t i = 0; i < COUNT_OF(LOOKUPS); i++) {
        Lookup lookup = {statements,      LOOKUPS[i].head, LOOKUPS[i].condition,
                         LOOKUPS[i].tail, on_shared_row,   shared_rows(batch, LOOKUPS[i].read)};
        EACH (const Event, event, batch->events) {
            const List *items = wanted(event, LOOKUPS[i].want);
            List texts = sorted_texts(&batch->arena, *items, LOOKUPS[i].text_of);
            EACH (const char, text, texts)
                sql_add_text(lookup_next(&lookup, event->id), text);
        }
        lookup_end(&lookup);
    }
}

static void load_codes_by_ordinal(Statements *statements, Batch *batch)
{
    Lookup lookup = {statements, CODES_BY("PRIMARY"), "c.event_id=?n AND c.ordinal",
                     "",         on_shared_row,       shared_rows(batch, read_code)};
    EACH (const Event, event, batch->events)
        EACH (const Code, code, event->wants.codes)
            buffer_add_number(lookup_next(&lookup, event->id), code->ordinal);
    lookup_end(&lookup);
}

static void read_waiter_count(Event *event, char **row)
{
    event->recount.waiter_rows = sql_number(row[0]);
}

static void read_code_count(Event *event, char **row)
{
    event->recount.free_codes = sql_number(row[0]);
    event->recount.shown_codes = sql_number(row[1]);
}

static void load_recount(Statements *statements, Event *event)
{
    sql_add(&statements->sql,
            "SELECT " RECOUNT_COLUMNS REGISTRATIONS_BY(
                "PRIMARY") "event_id=?n" IS_LIVE " GROUP BY state,quantity,options ORDER BY NULL",
            event->id);
    end_own_statement(statements, event, rows_read_recount);
    sql_add(&statements->sql, "SELECT COUNT(*) FROM headcount_waiters WHERE event_id=?n",
            event->id);
    end_own_statement(statements, event, read_waiter_count);
    if (!event->terms.codes)
        return;
    sql_add(&statements->sql,
            "SELECT COALESCE(SUM(state='free'),0),COALESCE(SUM(state IN ('issued','redeemed')),0)"
            " FROM headcount_codes FORCE INDEX(PRIMARY) WHERE event_id=?n",
            event->id);
    end_own_statement(statements, event, read_code_count);
}

static void read_timer(Event *event, char **row)
{
    Timer *timer = ARENA_NEW(&event->batch->arena, Timer);
    *timer = (Timer){sql_number(row[0]), sql_number(row[1]), sql_number(row[2])};
    list_append(&event->expiry.timers, &event->batch->arena, timer);
}

static void read_later_timer(Event *event, char **row)
{
    event->expiry.later_ms = sql_number(row[0]);
}

/* The lower bounds here and below also skip rows that are deleted but not yet purged. */
static void load_timers(Statements *statements, Event *event)
{
    int64_t now_ms = event->batch->now_ms;
    sql_add(&statements->sql,
            "SELECT due_ms,first_seq,last_seq FROM headcount_timers FORCE INDEX(PRIMARY)"
            " WHERE event_id=?n AND due_ms BETWEEN ?n AND ?n ORDER BY due_ms,first_seq LIMIT ?n",
            event->id, event->counts.next_timer_ms, now_ms, event->wants.timers);
    end_own_statement(statements, event, read_timer);
    sql_add(&statements->sql,
            "SELECT MIN(due_ms) FROM headcount_timers WHERE event_id=?n AND due_ms>?n", event->id,
            now_ms);
    end_own_statement(statements, event, read_later_timer);
}

static void read_due_hold(Event *event, char **row)
{
    list_append(&event->expiry.holds, &event->batch->arena, rows_read_registration(event, row));
}

static void load_due_holds(Statements *statements, Batch *batch)
{
    Buffer *tail = &batch->scratch;
    buffer_clear(tail);
    sql_add(tail, " AND state='held' AND expires_ms<=?n", batch->now_ms);
    Lookup lookup = {statements,
                     "SELECT event_id," REGISTRATION_COLUMNS REGISTRATIONS_BY("PRIMARY"),
                     "event_id=?n AND seq",
                     buffer_text(tail),
                     on_shared_row,
                     shared_rows(batch, read_due_hold)};
    EACH (const Event, event, batch->events)
        if (event->wants.due_holds)
            EACH (const Timer, timer, event->expiry.timers)
                for (int64_t seq = timer->first_seq; seq <= timer->last_seq; seq++)
                    buffer_add_number(lookup_next(&lookup, event->id), seq);
    lookup_end(&lookup);
}

static Page *new_page(Event *event, Lane *lane, int64_t rows)
{
    Page *page = ARENA_NEW(&event->batch->arena, Page);
    *page = (Page){event, lane, rows};
    return page;
}

static void on_user_row(void *context, char **row)
{
    Page *page = context;
    rows_read_user_oldest(page->event, row)->oldest_complete = --page->rows_left > 0;
}

static void load_user_page(Statements *statements, Event *event, User *user)
{
    user->oldest_complete = true;
    if (text_of_user_with_few_rows(user))
        return;
    const Listed *last = list_last(user->oldest);
    sql_add(&statements->sql,
            "SELECT " USER_OLDEST_COLUMNS REGISTRATIONS_BY(
                "by_user") "user_key=?s AND event_id=?n AND seq>?n" IS_LIVE
                           " ORDER BY seq LIMIT ?i",
            user->key, event->id, last ? last->seq : 0, USER_ROWS);
    statements_end(statements, on_user_row, new_page(event, NULL, USER_ROWS));
}

static void on_waiter_row(void *context, char **row)
{
    Page *page = context;
    list_append(&page->lane->stored, &page->event->batch->arena,
                rows_read_registration(page->event, row));
    page->lane->stored_complete = --page->rows_left > 0;
}

static void load_lane_page(Statements *statements, Event *event, Lane *lane)
{
    const Registration *last = list_last(lane->stored);
    Page *page = new_page(event, lane, lane_page_size(lane));
    lane->stored_complete = true;
    sql_add(&statements->sql,
            "SELECT " REGISTRATION_COLUMNS " FROM headcount_waiters w FORCE INDEX(by_lane)"
            " STRAIGHT_JOIN headcount_registrations r FORCE INDEX(PRIMARY)"
            " ON r.event_id=w.event_id AND r.seq=w.seq"
            " WHERE w.event_id=?n AND w.lane=?n AND w.seq>=?n AND r.state='waiting'"
            " ORDER BY w.seq LIMIT ?n",
            event->id, lane->number, last ? last->seq + 1 : lane->stored_head_seq, page->rows_left);
    statements_end(statements, on_waiter_row, page);
}

static void read_place_in_line(Event *event, char **row)
{
    event->waitlist.line[event->waitlist.line_length++] = sql_number(row[0]);
}

static void load_line(Statements *statements, Event *event)
{
    Waitlist *waitlist = &event->waitlist;
    int64_t room = MIN_OF(LINE_ROWS, event->stored_counts.last_seq);
    if (!waitlist->line)
        waitlist->line = ARENA_ARRAY(&event->batch->arena, int64_t, (size_t)room);
    sql_add(&statements->sql,
            "SELECT seq FROM headcount_waiters FORCE INDEX(PRIMARY)"
            " WHERE event_id=?n AND seq>?n AND seq<=?n ORDER BY seq LIMIT ?n",
            event->id, waitlist->line_to_seq, event->wants.line_to_seq,
            room - (int64_t)waitlist->line_length);
    end_own_statement(statements, event, read_place_in_line);
    waitlist->line_to_seq = event->wants.line_to_seq;
}

static void on_free_code_row(void *context, char **row)
{
    Page *page = context;
    Pool *pool = &page->event->pool;
    list_append(&pool->stored, &page->event->batch->arena, rows_read_code(page->event, row));
    pool->stored_complete = --page->rows_left > 0;
}

static void load_free_codes(Statements *statements, Event *event)
{
    Pool *pool = &event->pool;
    const Code *last = list_last(pool->stored);
    Page *page = new_page(event, NULL, event->wants.free_codes);
    pool->stored_complete = true;
    sql_add(&statements->sql,
            "SELECT " CODE_COLUMNS ",NULL FROM headcount_codes c FORCE INDEX(PRIMARY)"
            " WHERE event_id=?n AND ordinal>?n AND state='free' ORDER BY ordinal LIMIT ?n",
            event->id, last ? last->ordinal : event->stored_counts.codes_used_to, page->rows_left);
    statements_end(statements, on_free_code_row, page);
}

static void load_for_one(Statements *statements, Event *event)
{
    const Wants *wants = &event->wants;
    if (wants->recount)
        load_recount(statements, event);
    if (wants->timers)
        load_timers(statements, event);
    if (wants->line_to_seq)
        load_line(statements, event);
    if (wants->free_codes)
        load_free_codes(statements, event);
    EACH (Lane, lane, wants->lane_pages)
        load_lane_page(statements, event, lane);
    EACH (User, user, wants->user_oldest)
        load_user_page(statements, event, user);
}

void load_wants(Statements *statements, Batch *batch)
{
    if (!batch->wants_rows)
        return;
    load_whole(statements, batch);
    load_by_text(statements, batch);
    load_codes_by_ordinal(statements, batch);
    load_due_holds(statements, batch);
    EACH (Event, event, batch->events)
        load_for_one(statements, event);
}
