#include "store/sql/arrays.h"

#include <string.h>

#include "rules/limits.h"

bool arrays_are_offered(MYSQL *mysql)
{
    unsigned long abilities = 0;
    mariadb_get_infov(mysql, MARIADB_CONNECTION_EXTENDED_SERVER_CAPABILITIES, &abilities);
    return mariadb_connection(mysql) && (abilities & (MARIADB_CLIENT_STMT_BULK_OPERATIONS >> 32));
}

Arrays *arrays_new(Arena *arena, size_t column_count, unsigned row_count)
{
    Arrays *arrays = ARENA_NEW(arena, Arrays);
    *arrays = (Arrays){ARENA_ARRAY(arena, MYSQL_BIND, column_count), row_count};
    return arrays;
}

static void fill_numbers(MYSQL_BIND *column, Arena *arena, List rows, size_t index)
{
    int64_t *numbers = ARENA_ARRAY(arena, int64_t, rows.count);
    column->buffer_type = MYSQL_TYPE_LONGLONG;
    column->buffer = numbers;
    EACH (const Value, row, rows) {
        numbers[row_index] = row[index].number;
        if (row[index].number == NONE)
            column->u.indicator[row_index] = STMT_INDICATOR_NULL;
    }
}

static void fill_texts(MYSQL_BIND *column, Arena *arena, List rows, size_t index)
{
    const char **texts = ARENA_ARRAY(arena, const char *, rows.count);
    column->buffer_type = MYSQL_TYPE_STRING;
    column->buffer = texts;
    column->length = ARENA_ARRAY(arena, unsigned long, rows.count);
    EACH (const Value, row, rows) {
        texts[row_index] = row[index].text;
        if (row[index].text)
            column->length[row_index] = strlen(row[index].text);
        else
            column->u.indicator[row_index] = STMT_INDICATOR_NULL;
    }
}

void arrays_fill_column(Arrays *arrays, Arena *arena, List rows, size_t index, bool is_text)
{
    MYSQL_BIND *column = &arrays->columns[index];
    column->u.indicator = ARENA_ARRAY(arena, char, rows.count);
    (is_text ? fill_texts : fill_numbers)(column, arena, rows, index);
}

void arrays_bind(const Arrays *arrays, MYSQL_STMT *statement)
{
    REQUIRE(!mysql_stmt_attr_set(statement, STMT_ATTR_ARRAY_SIZE, &arrays->row_count));
    REQUIRE(!mysql_stmt_bind_param(statement, arrays->columns));
}
