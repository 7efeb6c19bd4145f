#include "store/table_writer.h"

#include "store/sql/bulk.h"
#include "store/sql/lookup.h"

const char *table_writer_event_column(const TableWriter *writer)
{
    return writer->table->event_column ? writer->table->event_column : "event_id";
}

static void pick_by_event(const TableWriter *writer, const char *head, List writes)
{
    Bulk bulk = {writer->statements, arena_format(writer->arena, "%sevent_id IN (", head), ")"};
    EACH (const Write, write, writes)
        buffer_add_number(bulk_next(&bulk), write->event->id);
    bulk_end(&bulk);
}

static size_t count_events(List writes)
{
    size_t count = 0;
    EACH (const Write, write, writes)
        count +=
            !write_index || write->event != ((const Write *)writes.items[write_index - 1])->event;
    return count;
}

void table_writer_pick_rows(const TableWriter *writer, const char *head, List writes)
{
    const Table *table = writer->table;
    const Column *key = table->shape->columns;
    if (!table->key_count) {
        pick_by_event(writer, head, writes);
        return;
    }
    REQUIRE(table->key_count <= 2);
    Lookup lookup = {writer->statements, head, table_writer_event_column(writer), key->name,
                     lookup_should_mix(writes.count, count_events(writes))};
    if (table->key_count == 2)
        lookup.key = arena_format(writer->arena, "%s,%s", key[0].name, key[1].name);
    EACH (const Write, write, writes) {
        Buffer *sql = lookup_next(&lookup, write->event->id);
        for (size_t i = 0; i < table->key_count; i++) {
            buffer_add(sql, i ? "," : "");
            row_add_value(sql, write->row, &key[i]);
        }
    }
    lookup_end(&lookup);
}
