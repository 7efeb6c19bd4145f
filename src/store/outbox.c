#include "store/outbox.h"

#include "base/memory.h"
#include "store/sql/lookup.h"
#include "store/sql/text.h"

#define PAGE_ROWS 1000
#define PAGE_BYTES MIB

#define FIRST_NOTICES " FROM headcount_outbox WHERE queue=?s ORDER BY event_id,number LIMIT ?i"

typedef struct {
    int64_t event_id;
    int64_t number;
} Key;

/* This COMMIT may share a packet: the notices are delivered, whatever becomes of the connection. */
static void delete_page(Outbox *outbox, Statements *statements)
{
    if (!outbox->is_delivered)
        return;
    Buffer head = {0};
    sql_add(&head, "DELETE t FROM headcount_outbox t FORCE INDEX(PRIMARY) WHERE queue=?s AND ",
            outbox->prefix);
    Lookup lookup = {statements, buffer_text(&head), "event_id=?n AND number", ""};
    statements_add(statements, "BEGIN");
    EACH (const Key, key, outbox->keys)
        buffer_add_number(lookup_next(&lookup, key->event_id), key->number);
    lookup_end(&lookup);
    statements_add(statements, "COMMIT");
    buffer_free(&head);
}

static void on_size_row(void *context, char **row)
{
    Outbox *outbox = context;
    outbox->page_rows += outbox->page_bytes < PAGE_BYTES;
    outbox->page_bytes += (size_t)sql_number(row[0]);
}

static void on_notice_row(void *context, char **row)
{
    Outbox *outbox = context;
    Key *key = ARENA_NEW(&outbox->arena, Key);
    *key = (Key){sql_number(row[0]), sql_number(row[1])};
    list_append(&outbox->keys, &outbox->arena, key);
    list_append(&outbox->notices, &outbox->arena, arena_copy_text(&outbox->arena, row[2]));
}

static void read_page(Outbox *outbox, Statements *statements)
{
    if (!outbox->page_rows)
        return;
    sql_add(&statements->sql, "SELECT event_id,number,notice" FIRST_NOTICES, outbox->prefix,
            outbox->page_rows);
    statements_end(statements, on_notice_row, outbox);
}

/* A notice can carry a thousand codes, so a page is measured before it is read. */
static void next_statements(Task *task, Statements *statements)
{
    Outbox *outbox = (Outbox *)task;
    if (outbox->step == 0) {
        delete_page(outbox, statements);
        sql_add(&statements->sql, "SELECT LENGTH(notice)" FIRST_NOTICES, outbox->prefix, PAGE_ROWS);
        statements_end(statements, on_size_row, outbox);
    } else if (outbox->step == 1) {
        outbox_drop_page(outbox);
        read_page(outbox, statements);
    }
    outbox->step++;
}

void outbox_init(Outbox *outbox, const char *prefix)
{
    *outbox = (Outbox){.task.next = next_statements, .prefix = prefix};
}

void outbox_rewind(Outbox *outbox)
{
    outbox->step = outbox->page_rows = 0;
    outbox->page_bytes = 0;
}

void outbox_drop_page(Outbox *outbox)
{
    arena_free(&outbox->arena);
    outbox->keys = outbox->notices = (List){0};
    outbox->is_delivered = false;
}
