#include "store/sql/text.h"

#include <stdarg.h>
#include <stdlib.h>

#include "rules/limits.h"

void sql_add_escaped(Buffer *sql, const char *text)
{
    for (const char *quote; (quote = strchr(text, '\'')); text = quote + 1) {
        buffer_add_bytes(sql, text, (size_t)(quote - text));
        buffer_add(sql, "''");
    }
    buffer_add(sql, text);
}

void sql_add_text(Buffer *sql, const char *text)
{
    if (!text) {
        buffer_add(sql, "NULL");
        return;
    }
    buffer_add_char(sql, '\'');
    sql_add_escaped(sql, text);
    buffer_add_char(sql, '\'');
}

void sql_add_optional(Buffer *sql, int64_t number)
{
    if (number == NONE)
        buffer_add(sql, "NULL");
    else
        buffer_add_number(sql, number);
}

void sql_add(Buffer *sql, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (;;) {
        const char *mark = strchrnul(format, '?');
        buffer_add_bytes(sql, format, (size_t)(mark - format));
        if (!*mark)
            break;
        REQUIRE(mark[1] == 's' || mark[1] == 'n' || mark[1] == 'i');
        if (mark[1] == 's')
            sql_add_text(sql, va_arg(arguments, const char *));
        else if (mark[1] == 'i')
            buffer_add_number(sql, va_arg(arguments, int));
        else
            buffer_add_number(sql, va_arg(arguments, int64_t));
        format = mark + 2;
    }
    va_end(arguments);
}

int64_t sql_number(const char *value)
{
    return value ? strtoll(value, NULL, 10) : NONE;
}
