#include "store/feed.h"

#include "store/sql/text.h"

#define PAGE_ROWS 1000

#define FIRST_ROWS " FROM headcount_feed FORCE INDEX(PRIMARY) WHERE queue=?s ORDER BY id LIMIT ?i"

/* Deletes by id and not by range, because another event's row with a lower id may have committed
 * since the page was read. With the primary key the server may scan all of the queue's rows and
 * wait for uncommitted ones, so the other index is forced. */
static void delete_delivered(Page *page, Statements *statements)
{
    if (!page->is_delivered)
        return;
    buffer_add(&statements->sql, "DELETE t FROM headcount_feed t FORCE INDEX(by_id) WHERE id IN (");
    EACH (const int64_t, id, page->keys)
        sql_add(&statements->sql, id_index ? ",?n" : "?n", *id);
    buffer_add_char(&statements->sql, ')');
    statements_end(statements, NULL, NULL);
}

static void on_size_row(void *context, char **row)
{
    Page *page = context;
    page_measure(page, row[0]);
    page->is_full |= page->row_count == PAGE_ROWS;
}

static void on_row(void *context, char **row)
{
    Page *page = context;
    int64_t *id = ARENA_NEW(&page->arena, int64_t);
    *id = sql_number(row[0]);
    list_append(&page->keys, &page->arena, id);
    char *rest = arena_copy_text(&page->arena, row[1]);
    for (const char *entry; (entry = strsep(&rest, "\n"));)
        if (*entry)
            list_append(&page->entries, &page->arena, entry);
}

static void next_statements(Task *task, Statements *statements)
{
    Page *page = (Page *)task;
    if (page->step == 0) {
        delete_delivered(page, statements);
        sql_add(&statements->sql, "SELECT LENGTH(entries)" FIRST_ROWS, page->prefix, PAGE_ROWS);
        statements_end(statements, on_size_row, page);
    } else if (page->step == 1) {
        page_drop(page);
        if (page->row_count) {
            sql_add(&statements->sql, "SELECT id,entries" FIRST_ROWS, page->prefix,
                    page->row_count);
            statements_end(statements, on_row, page);
        }
    }
    page->step++;
}

void feed_init(Page *page, const char *prefix)
{
    *page = (Page){.task.next = next_statements, .prefix = prefix};
}
