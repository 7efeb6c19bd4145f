#include "store/rows.h"

#include "base/text.h"
#include "store/sql/text.h"

/* A number, or the quotes around a text, with its comma. */
#define VALUE_BYTES 8

static void *member_of(const void *row, const Column *column)
{
    return (char *)row + column->offset;
}

static const char *text_in(const void *row, const Column *column)
{
    return *(const char **)member_of(row, column);
}

static int64_t number_in(const void *row, const Column *column)
{
    return *(int64_t *)member_of(row, column);
}

Value row_value(const void *row, const Column *column)
{
    if (column->type == TEXT)
        return (Value){.text = text_in(row, column)};
    int64_t number = number_in(row, column);
    return (Value){column->type == NUMBER_ZERO_IF_NULL && !number ? NONE : number};
}

void row_add_value(Buffer *sql, const void *row, const Column *column)
{
    if (column->type == TEXT)
        sql_add_text(sql, row_value(row, column).text);
    else
        sql_add_optional(sql, row_value(row, column).number);
}

bool rows_agree(const void *a, const void *b, const Column *column)
{
    return column->type == TEXT ? text_equals(text_in(a, column), text_in(b, column))
                                : number_in(a, column) == number_in(b, column);
}

static bool is_usual(const void *row, const Column *column)
{
    if (column->type == TEXT)
        return !text_in(row, column);
    return (column->has_default || column->type == NUMBER_ZERO_IF_NULL) &&
           number_in(row, column) == column->usual;
}

ColumnSet row_unusual_columns(const void *row, const Shape *shape)
{
    ColumnSet columns = 0;
    for (size_t i = 0; i < shape->count; i++)
        columns |= (ColumnSet)!is_usual(row, &shape->columns[i]) << i;
    return columns;
}

size_t row_bytes(const void *row, const Shape *shape, ColumnSet columns)
{
    size_t bytes = VALUE_BYTES;
    EACH_COLUMN (column, shape, columns) {
        const char *text = column->type == TEXT ? text_in(row, column) : NULL;
        bytes += VALUE_BYTES + (text ? strlen(text) : 0);
    }
    return bytes;
}

void column_add_selected(Buffer *sql, const Column *column)
{
    buffer_add(sql, column->is_expression ? "," : ",t.");
    buffer_add(sql, column->name);
    if (column->type == ENUM)
        buffer_add(sql, "+0");
}

void row_read_value(void *row, const Column *column, const char *value, Arena *arena)
{
    if (column->type != TEXT)
        *(int64_t *)member_of(row, column) =
            !value && column->type == NUMBER_ZERO_IF_NULL ? 0 : sql_number(value);
    else if (!text_equals(text_in(row, column), value))
        *(const char **)member_of(row, column) = arena_copy_text(arena, value);
}
