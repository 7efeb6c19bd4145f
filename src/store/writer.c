#include "store/writer.h"

#include "store/sql/bulk.h"
#include "store/sql/lookup.h"

const char *writer_event_column(const Writer *writer)
{
    return writer->table->event_column ? writer->table->event_column : "event_id";
}

static void pick_by_event(const Writer *writer, const char *head, List writes)
{
    Bulk bulk = {writer->statements, arena_format(writer->arena, "%sevent_id IN (", head), ")"};
    EACH (const Write, write, writes)
        buffer_add_number(bulk_next(&bulk), write->event->id);
    bulk_end(&bulk);
}

static void add_key(Buffer *sql, const Table *table, const void *row)
{
    for (size_t i = 0; i < table->key_count; i++) {
        if (table->key_count > 1)
            buffer_add_char(sql, i ? ',' : '(');
        if (row)
            row_add_value(sql, row, &table->shape->columns[i]);
        else
            buffer_add(sql, table->shape->columns[i].name);
    }
    if (table->key_count > 1)
        buffer_add_char(sql, ')');
}

void writer_pick_rows(const Writer *writer, const char *head, List writes)
{
    if (!writer->table->key_count) {
        pick_by_event(writer, head, writes);
        return;
    }
    Buffer condition = {0};
    buffer_format(&condition, "%s=?n AND ", writer_event_column(writer));
    add_key(&condition, writer->table, NULL);
    Lookup lookup = {writer->statements, head, buffer_text(&condition), ""};
    EACH (const Write, write, writes)
        add_key(lookup_next(&lookup, write->event->id), writer->table, write->row);
    lookup_end(&lookup);
    buffer_free(&condition);
}
