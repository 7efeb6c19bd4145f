#include "store/insert.h"

/* Arrays cost two more round trips, which fewer rows do not earn back. */
#define LEAST_ARRAY_ROWS 100

static void start_value(Buffer *sql)
{
    if (sql->bytes[sql->length - 1] != '(')
        buffer_add_char(sql, ',');
}

static void add_head(const TableWriter *writer, ColumnSet columns)
{
    Buffer *sql = &writer->statements->sql;
    buffer_format(sql, "INSERT INTO %s (%s", writer->table->name,
                  writer->table->has_no_event ? "" : table_writer_event_column(writer));
    EACH_COLUMN (column, writer->table->shape, columns) {
        start_value(sql);
        buffer_add(sql, column->name);
    }
    buffer_add(sql, ") VALUES ");
}

static void end_as_text(const TableWriter *writer, List writes, ColumnSet columns,
                        ColumnSet updated)
{
    Buffer *sql = &writer->statements->sql;
    const Shape *shape = writer->table->shape;
    EACH (const Write, write, writes) {
        buffer_add(sql, write_index ? ",(" : "(");
        if (!writer->table->has_no_event)
            buffer_add_number(sql, write->event->id);
        EACH_COLUMN (column, shape, columns) {
            start_value(sql);
            row_add_value(sql, write->row, column);
        }
        buffer_add_char(sql, ')');
    }
    const char *joint = " ON DUPLICATE KEY UPDATE ";
    EACH_COLUMN (column, shape, updated) {
        buffer_format(sql, "%s%s=VALUES(%s)", joint, column->name, column->name);
        joint = ",";
    }
    statements_end(writer->statements, NULL, NULL);
}

static void end_as_arrays(const TableWriter *writer, List writes, ColumnSet columns)
{
    bool has_event = !writer->table->has_no_event;
    Buffer *sql = &writer->statements->sql;
    Arrays *arrays =
        arrays_new(writer->arena, has_event + (size_t)__builtin_popcountll(columns), writes.count);
    Value *values = ARENA_ARRAY(writer->arena, Value, writes.count);
    EACH (const Write, write, writes)
        values[write_index].number = write->event->id;
    if (has_event)
        arrays_add_column(arrays, writer->arena, values, false);
    buffer_add(sql, has_event ? "(?" : "(");
    EACH_COLUMN (column, writer->table->shape, columns) {
        values = ARENA_ARRAY(writer->arena, Value, writes.count);
        EACH (const Write, write, writes)
            values[write_index] = row_value(write->row, column);
        arrays_add_column(arrays, writer->arena, values, column->type == TEXT);
        start_value(sql);
        buffer_add_char(sql, '?');
    }
    buffer_add_char(sql, ')');
    statements_end_with_arrays(writer->statements, arrays);
}

/* Returns how many of the writes it took. */
static uint32_t add_statement(const TableWriter *writer, List writes, ColumnSet updated)
{
    const Shape *shape = writer->table->shape;
    ColumnSet columns = updated;
    uint32_t count = 0;
    for (size_t bytes = 0; count < writes.count && bytes < STATEMENT_BYTES; count++) {
        const Write *write = writes.items[count];
        columns |= updated && writer->table->is_locked ? first_columns(writer->table->key_count)
                                                       : row_unusual_columns(write->row, shape);
        bytes += row_bytes(write->row, shape, columns);
    }
    writes.count = count;
    add_head(writer, columns);
    if (writer->statements->takes_arrays && !updated && count >= LEAST_ARRAY_ROWS)
        end_as_arrays(writer, writes, columns);
    else
        end_as_text(writer, writes, columns, updated);
    return count;
}

void insert_or_update_rows(const TableWriter *writer, List writes, ColumnSet updated)
{
    for (uint32_t done = 0; done < writes.count;)
        done += add_statement(writer, (List){writes.items + done, writes.count - done}, updated);
}

void insert_rows(const TableWriter *writer, List writes)
{
    const Table *table = writer->table;
    ColumnSet values = first_columns(table->shape->count) & ~first_columns(table->key_count);
    insert_or_update_rows(writer, writes, table->overwrites ? values : 0);
}
