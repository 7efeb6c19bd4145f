#include "store/sql/insert.h"

#include "store/sql/text.h"

/* Arrays cost two more round trips, which fewer rows do not earn back. */
#define LEAST_ARRAY_ROWS 100

/* A number, or the quotes around a text, with its comma. */
#define CELL_BYTES 8

void insert_cells(Insert *insert, const Cell *cells, size_t count)
{
    REQUIRE(count <= MOST_CELLS);
    if (!insert->rows.count) {
        memcpy(insert->columns, cells, count * sizeof(Cell));
        insert->column_count = count;
    }
    Value *row = ARENA_ARRAY(insert->arena, Value, count);
    for (size_t i = 0; i < count; i++) {
        row[i] = cells[i].value;
        insert->columns[i].is_needed |= cells[i].is_needed;
        insert->bytes += CELL_BYTES + (cells[i].is_text && row[i].text ? strlen(row[i].text) : 0);
    }
    list_append(&insert->rows, insert->arena, row);
    if (insert->bytes > STATEMENT_BYTES)
        insert_end(insert);
}

static void drop_needless_columns(Insert *insert)
{
    size_t count = 0;
    for (size_t i = 0; i < insert->column_count; i++) {
        if (!insert->columns[i].is_needed)
            continue;
        if (count < i)
            EACH (Value, row, insert->rows)
                row[count] = row[i];
        insert->columns[count++] = insert->columns[i];
    }
    insert->column_count = count;
}

static void add_head(Buffer *sql, const Insert *insert)
{
    buffer_format(sql, "INSERT INTO %s ", insert->table);
    for (size_t i = 0; i < insert->column_count; i++) {
        buffer_add_char(sql, i ? ',' : '(');
        buffer_add(sql, insert->columns[i].column);
    }
    buffer_add(sql, ") VALUES ");
}

static void add_row(Buffer *sql, const Insert *insert, const Value *row)
{
    for (size_t i = 0; i < insert->column_count; i++) {
        buffer_add_char(sql, i ? ',' : '(');
        if (insert->columns[i].is_text)
            sql_add_text(sql, row[i].text);
        else
            sql_add_optional(sql, row[i].number);
    }
    buffer_add_char(sql, ')');
}

static void add_updates(Buffer *sql, const Insert *insert)
{
    for (size_t i = insert->kept_cells; i < insert->column_count; i++) {
        const char *column = insert->columns[i].column;
        buffer_add(sql, i == insert->kept_cells ? " ON DUPLICATE KEY UPDATE " : ",");
        buffer_format(sql, "%s=VALUES(%s)", column, column);
    }
}

static void end_as_text(const Insert *insert)
{
    Buffer *sql = &insert->statements->sql;
    EACH (const Value, row, insert->rows) {
        if (row_index)
            buffer_add_char(sql, ',');
        add_row(sql, insert, row);
    }
    if (insert->kept_cells)
        add_updates(sql, insert);
    statements_end(insert->statements, NULL, NULL);
}

static void end_as_arrays(const Insert *insert)
{
    Arrays *arrays = arrays_new(insert->arena, insert->column_count, insert->rows.count);
    for (size_t i = 0; i < insert->column_count; i++) {
        buffer_add(&insert->statements->sql, i ? ",?" : "(?");
        arrays_fill_column(arrays, insert->arena, insert->rows, i, insert->columns[i].is_text);
    }
    buffer_add_char(&insert->statements->sql, ')');
    statements_end_with_arrays(insert->statements, arrays);
}

void insert_end(Insert *insert)
{
    if (!insert->rows.count)
        return;
    drop_needless_columns(insert);
    add_head(&insert->statements->sql, insert);
    if (insert->statements->takes_arrays && !insert->kept_cells &&
        insert->rows.count >= LEAST_ARRAY_ROWS)
        end_as_arrays(insert);
    else
        end_as_text(insert);
    insert->rows = (List){0};
    insert->bytes = 0;
}
