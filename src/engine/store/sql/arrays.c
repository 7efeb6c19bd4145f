#include "store/sql/arrays.h"

#include <string.h>

#include "rules/limits.h"

bool arrays_are_offered(MYSQL *mysql)
{
    unsigned long abilities = 0;
    mariadb_get_infov(mysql, MARIADB_CONNECTION_EXTENDED_SERVER_CAPABILITIES, &abilities);
    return mariadb_connection(mysql) && (abilities & (MARIADB_CLIENT_STMT_BULK_OPERATIONS >> 32));
}

Arrays *arrays_new(Arena *arena, size_t most_columns, unsigned row_count)
{
    Arrays *arrays = ARENA_NEW(arena, Arrays);
    *arrays = (Arrays){ARENA_ARRAY(arena, MYSQL_BIND, most_columns), .row_count = row_count};
    return arrays;
}

static void bind_numbers(MYSQL_BIND *column, Value *values, unsigned count)
{
    column->buffer_type = MYSQL_TYPE_LONGLONG;
    column->buffer = values;
    for (unsigned i = 0; i < count; i++)
        if (values[i].number == NONE)
            column->u.indicator[i] = STMT_INDICATOR_NULL;
}

static void bind_texts(MYSQL_BIND *column, Arena *arena, const Value *values, unsigned count)
{
    const char **texts = ARENA_ARRAY(arena, const char *, count);
    column->buffer_type = MYSQL_TYPE_STRING;
    column->buffer = texts;
    column->length = ARENA_ARRAY(arena, unsigned long, count);
    for (unsigned i = 0; i < count; i++) {
        texts[i] = values[i].text;
        if (texts[i])
            column->length[i] = strlen(texts[i]);
        else
            column->u.indicator[i] = STMT_INDICATOR_NULL;
    }
}

void arrays_add_column(Arrays *arrays, Arena *arena, Value *values, bool is_text)
{
    MYSQL_BIND *column = &arrays->columns[arrays->column_count++];
    column->u.indicator = ARENA_ARRAY(arena, char, arrays->row_count);
    if (is_text)
        bind_texts(column, arena, values, arrays->row_count);
    else
        bind_numbers(column, values, arrays->row_count);
}

void arrays_bind(const Arrays *arrays, MYSQL_STMT *statement)
{
    REQUIRE(!mysql_stmt_attr_set(statement, STMT_ATTR_ARRAY_SIZE, &arrays->row_count));
    REQUIRE(!mysql_stmt_bind_param(statement, arrays->columns));
}
