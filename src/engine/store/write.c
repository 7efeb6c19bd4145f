#include "store/write.h"

#include "protocol/render.h"
#include "store/insert.h"
#include "store/sql/bulk.h"
#include "store/sql/lookup.h"
#include "store/sql/text.h"
#include "store/tables/tables.h"
#include "store/update.h"

#define FEED_ROW_BYTES (256 * KIB)

static void on_new_event_row(void *context, char **row)
{
    Event *event = map_get(&((Batch *)context)->events_by_name, row[0]);
    event->id = sql_number(row[1]);
}

static void add_new_names(Bulk bulk, const Batch *batch)
{
    EACH (const Event, event, batch->events)
        if (event->presence == EVENT_PRESENT && !event->id)
            sql_add(bulk_next(&bulk), "(?s)", event->row.name);
    bulk_end(&bulk);
}

void write_new_events(Statements *statements, Batch *batch)
{
    add_new_names((Bulk){statements, "INSERT INTO headcount_events (name) VALUES "}, batch);
    add_new_names((Bulk){statements,
                         "SELECT name,id FROM headcount_events" BY_KEY " WHERE name IN (", ")",
                         on_new_event_row, batch},
                  batch);
}

static void clear_rows(const TableWriter *writer, List writes)
{
    EACH (const Write, write, writes) {
        buffer_format(&writer->statements->sql, "DELETE FROM %s", writer->table->name);
        sql_add(&writer->statements->sql, " WHERE event_id=?n", write->event->id);
        statements_end(writer->statements, NULL, NULL);
    }
}

/* By whole keys, since a range would also lock the row after it, which is another event's. */
static void delete_rows(const TableWriter *writer, List writes)
{
    const char *head =
        arena_format(writer->arena, "DELETE t FROM %s t" BY_KEY " WHERE ", writer->table->name);
    table_writer_pick_rows(writer, head, writes);
}

static void mend_rows(const TableWriter *writer, List writes)
{
    EACH (const Write, write, writes) {
        sql_add(&writer->statements->sql, writer->table->mending, write->event->id);
        statements_end(writer->statements, NULL, NULL);
    }
}

void write_rows(Statements *statements, Context *context, uint64_t tables)
{
    static void (*const WRITERS[WRITE_KIND_COUNT])(const TableWriter *, List) = {
        [WRITE_CLEAR] = clear_rows,   [WRITE_DELETE] = delete_rows, [WRITE_UPDATE] = update_rows,
        [WRITE_INSERT] = insert_rows, [WRITE_MEND] = mend_rows,
    };
    List writes[TABLE_COUNT][WRITE_KIND_COUNT] = {0};
    EACH (Write, write, context->writes) {
        if (!(tables >> write->table & 1))
            continue;
        const Table *table = table_of(write->table);
        if (table->before_writing)
            write->row = table->before_writing(context, write);
        list_append(&writes[write->table][write->kind], &context->arena, write);
    }
    for (TableId id = 0; id < TABLE_COUNT; id++)
        for (WriteKind kind = 0; kind < WRITE_KIND_COUNT; kind++)
            if (writes[id][kind].count)
                WRITERS[kind](&(TableWriter){statements, &context->arena, table_of(id)},
                              writes[id][kind]);
}

static void add_feed_row(Statements *statements, const char *queue, Buffer *entries)
{
    if (!entries->length)
        return;
    sql_add(&statements->sql, "INSERT INTO headcount_feed (queue,entries) VALUES (?s,?s)", queue,
            buffer_text(entries));
    statements_end(statements, NULL, NULL);
    buffer_clear(entries);
}

void write_feed(Statements *statements, Context *context)
{
    Buffer *entries = &context->scratch;
    const char *queue = NULL;
    buffer_clear(entries);
    EACH (const Change, change, context->changes) {
        if (entries->length >= FEED_ROW_BYTES || !text_equals(queue, change->event->row.queue))
            add_feed_row(statements, queue, entries);
        queue = change->event->row.queue;
        render_change(entries, change, context->now_ms);
        buffer_add_char(entries, '\n');
    }
    add_feed_row(statements, queue, entries);
}
