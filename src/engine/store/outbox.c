#include "store/outbox.h"

#include "base/memory.h"
#include "store/sql/lookup.h"
#include "store/sql/text.h"

#define PAGE_ROWS 1000

typedef struct {
    int64_t event_id;
    int64_t number;
} Key;

/* Unlike a batch's, this COMMIT may share a packet. Redis already has the notices, so it does no
 * harm if the server commits after we have given up. */
static void delete_delivered(Page *page, Statements *statements)
{
    Buffer head = {0};
    sql_add(&head, "DELETE t FROM headcount_outbox t FORCE INDEX(PRIMARY) WHERE queue=?s AND ",
            page->prefix);
    Lookup lookup = {statements, buffer_text(&head), "event_id", "number", .mixes_events = true};
    statements_add(statements, "BEGIN");
    EACH (const Key, key, page->keys)
        buffer_add_number(lookup_next(&lookup, key->event_id), key->number);
    lookup_end(&lookup);
    statements_add(statements, "COMMIT");
    buffer_free(&head);
}

static void on_event_row(void *context, char **row)
{
    Outbox *outbox = context;
    if (outbox->turn_count == ROUND_NOTICES)
        return;
    Turn *turn = &outbox->turns[outbox->turn_count++];
    *turn = (Turn){sql_number(row[0]), sql_number(row[1]), sql_number(row[2])};
    if (outbox->turn_count == ROUND_NOTICES)
        outbox->listed_to = turn->event_id;
}

/* Lists the events that have notices. The server skips from event to event in the primary key, and
 * reads no other rows. */
static void start_round(Outbox *outbox, Statements *statements)
{
    sql_add(&statements->sql,
            "SELECT event_id,MIN(number),MAX(number) FROM headcount_outbox FORCE INDEX(PRIMARY)"
            " WHERE queue=?s AND event_id>?n GROUP BY queue,event_id ORDER BY queue,event_id"
            " LIMIT ?i",
            outbox->page.prefix, outbox->listed_to, ROUND_NOTICES);
    statements_end(statements, on_event_row, outbox);
    outbox->turn_count = outbox->next_turn = 0;
    outbox->listed_to = 0;
}

static void share_out_round(Outbox *outbox)
{
    for (int i = outbox->next_turn; i < outbox->turn_count; i++) {
        Turn *turn = &outbox->turns[i];
        turn->last = MIN_OF(turn->last, turn->first + ROUND_NOTICES / outbox->turn_count - 1);
    }
}

/* Selects notices from the next turns of the round, as many as could fill a page. */
static void add_select(const Outbox *outbox, Buffer *sql, const char *columns, int row_count)
{
    buffer_format(sql, "SELECT %s FROM headcount_outbox FORCE INDEX(PRIMARY) WHERE ", columns);
    sql_add(sql, "queue=?s AND (FALSE", outbox->page.prefix);
    int64_t most = 0;
    for (int i = outbox->next_turn; i < outbox->turn_count && most < PAGE_ROWS; i++) {
        const Turn *turn = &outbox->turns[i];
        sql_add(sql, " OR event_id=?n AND number BETWEEN ?n AND ?n", turn->event_id, turn->first,
                turn->last);
        most += turn->last - turn->first + 1;
    }
    sql_add(sql, ") ORDER BY event_id,number LIMIT ?i", row_count);
}

static void on_size_row(void *context, char **row)
{
    page_measure(context, row[0]);
}

static void on_notice_row(void *context, char **row)
{
    Page *page = context;
    Key *key = ARENA_NEW(&page->arena, Key);
    *key = (Key){sql_number(row[0]), sql_number(row[1])};
    list_append(&page->keys, &page->arena, key);
    list_append(&page->entries, &page->arena, arena_copy_text(&page->arena, row[2]));
}

/* An event whose notices are so large that they cut the page short loses the rest of its turn. */
static void move_past(Outbox *outbox, const Key *key)
{
    for (; outbox->next_turn < outbox->turn_count; outbox->next_turn++) {
        Turn *turn = &outbox->turns[outbox->next_turn];
        if (turn->event_id > key->event_id)
            return;
        turn->first = key->number + 1;
        if (turn->event_id == key->event_id && turn->first <= turn->last && !outbox->page.is_full)
            return;
    }
}

static void end_last_page(Outbox *outbox, Statements *statements)
{
    if (outbox->page.is_delivered)
        delete_delivered(&outbox->page, statements);
    /* If Redis did not get the last page, to go on with the round could put notices out of order.
     * So a new round starts. */
    if (!outbox->page.is_delivered || outbox->next_turn == outbox->turn_count)
        start_round(outbox, statements);
}

static void next_statements(Task *task, Statements *statements)
{
    Outbox *outbox = (Outbox *)task;
    Page *page = &outbox->page;
    if (page->step == 0) {
        end_last_page(outbox, statements);
    } else if (page->step == 1) {
        page_drop(page);
        share_out_round(outbox);
        if (outbox->turn_count) {
            add_select(outbox, &statements->sql, "LENGTH(notice)", PAGE_ROWS);
            statements_end(statements, on_size_row, page);
        }
    } else if (page->step == 2 && page->row_count) {
        add_select(outbox, &statements->sql, "event_id,number,notice", page->row_count);
        statements_end(statements, on_notice_row, page);
    } else if (page->keys.count) {
        move_past(outbox, list_last(page->keys));
    }
    page->step++;
}

void outbox_init(Outbox *outbox, const char *prefix)
{
    *outbox = (Outbox){.page = {.task.next = next_statements, .prefix = prefix}};
}
