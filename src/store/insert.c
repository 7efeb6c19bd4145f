#include "store/insert.h"

#include "store/sql.h"

typedef struct {
    const char *names[MOST_CELLS];
    size_t cells[MOST_CELLS];
    size_t count;
} Columns;

static Columns needed_columns(const Table *table, List rows)
{
    Cell cells[MOST_CELLS];
    bool is_needed[MOST_CELLS] = {0};
    size_t cell_count = 0;
    EACH (const void, row, rows) {
        cell_count = table->fill(row, cells);
        for (size_t i = 0; i < cell_count; i++)
            is_needed[i] |= cells[i].is_needed;
    }
    Columns columns = {0};
    for (size_t i = 0; i < cell_count; i++) {
        if (is_needed[i]) {
            columns.names[columns.count] = cells[i].column;
            columns.cells[columns.count++] = i;
        }
    }
    return columns;
}

static void add_head(Buffer *sql, const Table *table, const Columns *columns)
{
    buffer_format(sql, "INSERT INTO %s ", table->name);
    for (size_t i = 0; i < columns->count; i++)
        buffer_format(sql, i ? ",%s" : "(%s", columns->names[i]);
    buffer_add(sql, ") VALUES ");
}

static void add_tail(Buffer *sql, const Table *table, const Columns *columns)
{
    for (size_t i = table->key_cells; table->key_cells && i < columns->count; i++)
        buffer_format(sql, "%s%s=VALUES(%s)", i == table->key_cells ? SQL_UPSERT : ",",
                      columns->names[i], columns->names[i]);
}

static void add_row(Buffer *sql, const Cell *cells, const Columns *columns)
{
    for (size_t i = 0; i < columns->count; i++) {
        const Cell *cell = &cells[columns->cells[i]];
        buffer_add_char(sql, i ? ',' : '(');
        if (cell->text)
            sql_add_text(sql, cell->text);
        else
            sql_add_optional(sql, cell->number);
    }
    buffer_add_char(sql, ')');
}

void insert_rows(Script *script, const Table *table, List rows)
{
    if (!rows.count)
        return;
    Columns columns = needed_columns(table, rows);
    Buffer head = {0};
    Buffer tail = {0};
    add_head(&head, table, &columns);
    add_tail(&tail, table, &columns);

    Bulk bulk = {script, buffer_text(&head), buffer_text(&tail)};
    EACH (const void, row, rows) {
        Cell cells[MOST_CELLS];
        table->fill(row, cells);
        add_row(bulk_next(&bulk), cells, &columns);
    }
    bulk_end(&bulk);
    buffer_free(&head);
    buffer_free(&tail);
}
