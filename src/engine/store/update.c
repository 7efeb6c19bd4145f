#include "store/update.h"

#include <stdlib.h>

#include "store/insert.h"
#include "store/sql/lookup.h"
#include "store/sql/text.h"

#define LEAST_ROWS 8

typedef struct {
    const Write *write;
    ColumnSet changed;
    int64_t key; /* If the table's key is one number. */
} Update;

static bool has_number_key(const Table *table)
{
    return table->key_count == 1 && table->shape->columns[0].type != TEXT;
}

static Update update_of(const Table *table, const Write *write)
{
    Update update = {write};
    for (size_t i = table->key_count; i < table->shape->count; i++)
        if (!write->stored || !rows_agree(write->row, write->stored, &table->shape->columns[i]))
            update.changed |= (ColumnSet)1 << i;
    if (has_number_key(table))
        update.key = row_value(write->row, &table->shape->columns[0]).number;
    return update;
}

static int compare_slices(const Update *a, const Update *b)
{
    return a->changed != b->changed ? COMPARE(a->changed, b->changed)
                                    : COMPARE(a->write->event->id, b->write->event->id);
}

static int compare_updates(const void *a, const void *b)
{
    int order = compare_slices(a, b);
    return order ? order : COMPARE(((const Update *)a)->key, ((const Update *)b)->key);
}

static bool have_same_value(List writes, const Column *column)
{
    EACH (const Write, write, writes)
        if (!rows_agree(write->row, ((const Write *)writes.items[0])->row, column))
            return false;
    return true;
}

/* Adds an expression for a row's place in the slice, from 1. INTERVAL() does a binary search. */
static void add_place(Buffer *sql, const Column *key, List slice)
{
    int64_t first = row_value(((const Write *)slice.items[0])->row, key).number;
    int64_t last = row_value(((const Write *)list_last(slice))->row, key).number;
    if (last - first + 1 == slice.count) {
        buffer_add(sql, key->name);
        sql_add(sql, "+1-?n", first);
        return;
    }
    buffer_format(sql, "INTERVAL(%s", key->name);
    EACH (const Write, write, slice)
        sql_add(sql, ",?n", row_value(write->row, key).number);
    buffer_add_char(sql, ')');
}

static void add_new_value(Buffer *sql, const Table *table, List slice, const Column *column)
{
    if (have_same_value(slice, column)) {
        row_add_value(sql, ((const Write *)slice.items[0])->row, column);
        return;
    }
    buffer_add(sql, "ELT(");
    add_place(sql, &table->shape->columns[0], slice);
    EACH (const Write, write, slice) {
        buffer_add_char(sql, ',');
        row_add_value(sql, write->row, column);
    }
    buffer_add_char(sql, ')');
}

static void update_slice(const TableWriter *writer, List slice, ColumnSet changed)
{
    Buffer head = {0};
    buffer_format(&head, "UPDATE %s" BY_KEY, writer->table->name);
    const char *joint = " SET ";
    EACH_COLUMN (column, writer->table->shape, changed) {
        buffer_format(&head, "%s%s=", joint, column->name);
        add_new_value(&head, writer->table, slice, column);
        joint = ",";
    }
    buffer_add(&head, " WHERE ");
    table_writer_pick_rows(writer, buffer_text(&head), slice);
    buffer_free(&head);
}

/* The longest start of `updates` that one UPDATE can take. */
static List next_slice(const TableWriter *writer, const Update *updates, size_t count)
{
    const Table *table = writer->table;
    size_t most = has_number_key(table) ? MIN_OF(count, LOOKUP_KEYS) : 1;
    size_t bytes = 0;
    List slice = {0};
    for (size_t i = 0; i < most && bytes < STATEMENT_BYTES && !compare_slices(updates, &updates[i]);
         i++) {
        bytes += 2 * row_bytes(updates[i].write->row, table->shape, updates->changed);
        list_append(&slice, writer->arena, updates[i].write);
    }
    return slice;
}

static void update_in_slices(const TableWriter *writer, const Update *updates, size_t count,
                             List *others)
{
    for (size_t done = 0; done < count;) {
        List slice = next_slice(writer, updates + done, count - done);
        /* An upsert would bring back a row that has been deleted without the event's lock. */
        if (slice.count >= LEAST_ROWS || writer->table->loses_rows)
            update_slice(writer, slice, updates->changed);
        else
            EACH (const Write, write, slice)
                list_append(others, writer->arena, write);
        done += slice.count;
    }
}

static bool change_alike(const Table *table, List writes, ColumnSet changed)
{
    EACH_COLUMN (column, table->shape, changed)
        if (!have_same_value(writes, column))
            return false;
    return true;
}

/* Takes the first updates that change the same columns, and returns how many there are. */
static size_t update_group(const TableWriter *writer, const Update *updates, size_t count,
                           List *others)
{
    List group = {0};
    while (group.count < count && updates[group.count].changed == updates->changed)
        list_append(&group, writer->arena, updates[group.count].write);
    if (group.count >= LEAST_ROWS && has_number_key(writer->table) &&
        change_alike(writer->table, group, updates->changed))
        update_slice(writer, group, updates->changed);
    else
        update_in_slices(writer, updates, group.count, others);
    return group.count;
}

void update_rows(const TableWriter *writer, List writes)
{
    if (writer->table->update) {
        writer->table->update(writer, writes);
        return;
    }
    Update *updates = ARENA_ARRAY(writer->arena, Update, writes.count);
    size_t count = 0;
    EACH (const Write, write, writes) {
        updates[count] = update_of(writer->table, write);
        count += updates[count].changed != 0;
    }
    qsort(updates, count, sizeof *updates, compare_updates);

    List others = {0};
    ColumnSet changed_in_others = 0;
    for (size_t done = 0; done < count;) {
        ColumnSet changed = updates[done].changed;
        uint32_t other_count = others.count;
        done += update_group(writer, updates + done, count - done, &others);
        changed_in_others |= others.count > other_count ? changed : 0;
    }
    insert_or_update_rows(writer, others, changed_in_others);
}
