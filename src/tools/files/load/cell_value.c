#include "files/load/cell_value.h"

#include <ctype.h>
#include <stdlib.h>

#include "base/memory.h"
#include "files/table/cell.h"
#include "producer/request_words.h"

#define LIST_SEPARATORS ",;\n"

/* 12 000, 1.000.000, 12,00 and Magento's 12,0000 each mean one number. */
static const char *without_grouping(Arena *arena, const char *cell)
{
    char *plain = arena_copy_text(arena, cell);
    size_t length = strlen(plain);
    size_t last_digits = 0;
    while (last_digits < length && isdigit((uint8_t)plain[length - 1 - last_digits]))
        last_digits++;
    if (last_digits != 3 && last_digits < length && strchr(".,", plain[length - 1 - last_digits]))
        plain[length - 1 - last_digits] = '\0';
    char *to = plain;
    for (const char *from = plain; *from; from++)
        if (isdigit((uint8_t)*from) || *from == '-')
            *to++ = *from;
    *to = '\0';
    return plain;
}

/* A fraction stays one, for the request's parser to refuse. */
static const char *without_exponent(Arena *arena, const char *cell)
{
    char *number = arena_copy_text(arena, cell);
    char *comma = strchr(number, ',');
    if (comma)
        *comma = '.';
    return arena_format(arena, "%.17g", strtod(number, NULL));
}

const char *cell_value_read_integer(const Suspects *suspects, Arena *arena, const char **cell)
{
    if (!(*cell)[strspn(*cell, "0123456789")])
        return NULL;
    if (suspects_match(suspects, SUSPECT_ONE_GROUP, *cell))
        return "is ambiguous, as it may be thousands or a decimal: write it with digits alone";
    if (suspects_match(suspects, SUSPECT_WHOLE_NUMBER, *cell))
        *cell = without_grouping(arena, *cell);
    else if (suspects_match(suspects, SUSPECT_EXPONENT, *cell))
        *cell = without_exponent(arena, *cell);
    return NULL;
}

static const char *check_time(const Suspects *suspects, const char *cell)
{
    if (suspects_match(suspects, SUSPECT_LOCAL_DATE, cell))
        return "is ambiguous: write the year first and give the offset, like "
               "2030-06-01T10:00:00+02:00";
    if (suspects_match(suspects, SUSPECT_DAY_NUMBER, cell))
        return "is ambiguous, as it may be a spreadsheet's number for a day or seconds since 1970: "
               "write it like 2030-06-01T10:00:00+02:00";
    return NULL;
}

static const char *read_boolean(const char *cell)
{
    if (strcasecmp(cell, "yes") == 0 || strcasecmp(cell, "y") == 0 || strcasecmp(cell, "true") == 0)
        return "true";
    if (strcasecmp(cell, "no") == 0 || strcasecmp(cell, "n") == 0 || strcasecmp(cell, "false") == 0)
        return "false";
    return cell;
}

static const char *split_list(Arena *arena, const char *cell)
{
    Buffer array = {0};
    for (size_t length; *cell; cell += length + (cell[length] != '\0')) {
        length = strcspn(cell, LIST_SEPARATORS);
        Span item = cell_trim((Span){cell, length});
        if (item.length)
            buffer_format(&array, "%s%s", array.length ? "," : "",
                          words_quote(arena, arena_copy(arena, item.bytes, item.length)));
    }
    const char *json = arena_format(arena, "[%s]", buffer_text(&array));
    buffer_free(&array);
    return json;
}

const char *cell_value_read(const Suspects *suspects, Arena *arena, const char *field,
                            FieldType type, const char *cell, const char **json)
{
    if (cell_has_lost_letter(span_of(cell)))
        return "has a letter that was lost in saving it";
    if ((type == TYPE_LIST || type == TYPE_STRUCTURE) && (*cell == '[' || *cell == '{')) {
        *json = cell;
        return words_is_json(arena, cell) ? NULL : "starts like JSON, but is not";
    }
    if (type == TYPE_LIST) {
        *json = split_list(arena, cell);
        bool may_be_several =
            strcmp(field, "labels") == 0 && suspects_match(suspects, SUSPECT_RANGE, cell);
        return may_be_several ? "is ambiguous, as it may be one label or several: put commas "
                                "between them, or use from and to"
                              : NULL;
    }
    const char *cause = NULL;
    if (type == TYPE_INTEGER)
        cause = cell_value_read_integer(suspects, arena, &cell);
    else if (type == TYPE_TIME)
        cause = check_time(suspects, cell);
    else if (type == TYPE_BOOLEAN)
        cell = read_boolean(cell);
    else if (type == TYPE_KEYWORD)
        cell = text_fold(arena, cell);
    *json = words_quote(arena, cell);
    return cause;
}
