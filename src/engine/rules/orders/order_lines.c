#include "rules/orders/order_lines.h"

#include <cJSON.h>

#include "base/json_text.h"

/* These are stored. The request's overrides stand above the flags. */
enum {
    AT_LINE,
    AT_EVENT,
    AT_REGISTRATION,
    AT_QUANTITY,
    AT_FLAGS,
    AT_CODE
};
#define FLAG_SPLIT 1
#define FLAG_COUPON 2
#define FLAG_BITS 2

static const char *text_at(Arena *arena, const cJSON *entry, int index)
{
    return arena_copy_text(arena, cJSON_GetStringValue(cJSON_GetArrayItem(entry, index)));
}

static int64_t number_at(const cJSON *entry, int index)
{
    const cJSON *number = cJSON_GetArrayItem(entry, index);
    return cJSON_IsNumber(number) ? (int64_t)number->valuedouble : 0;
}

static void read_entry(Arena *arena, const cJSON *entry, List *lines)
{
    const char *name = text_at(arena, entry, AT_LINE);
    OrderPart part = {text_at(arena, entry, AT_EVENT), text_at(arena, entry, AT_REGISTRATION),
                      number_at(entry, AT_QUANTITY)};
    if (!name || !part.event)
        return;
    OrderLine *line = list_last(*lines);
    if (!line || strcmp(line->name, name) != 0) {
        int64_t flags = number_at(entry, AT_FLAGS);
        line = ARENA_NEW(arena, OrderLine);
        *line =
            (OrderLine){name, .is_split = flags & FLAG_SPLIT, .is_coupon = flags & FLAG_COUPON,
                        .code = text_at(arena, entry, AT_CODE), .overrides = flags >> FLAG_BITS};
        list_append(lines, arena, line);
    }
    list_append(&line->parts, arena, ARENA_CLONE(arena, part));
}

List order_lines_read(Arena *arena, const char *text)
{
    List lines = {0};
    cJSON *entries = cJSON_Parse(text);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries)
        read_entry(arena, entry, &lines);
    cJSON_Delete(entries);
    return lines;
}

static void add_entry(Buffer *out, const OrderLine *line, const OrderPart *part)
{
    const char *texts[] = {line->name, part->event, part->registration};
    buffer_add_char(out, '[');
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        json_add_string(out, texts[i]);
        buffer_add_char(out, ',');
    }
    buffer_add_number(out, part->quantity);
    buffer_add_char(out, ',');
    buffer_add_number(out, line->overrides << FLAG_BITS | (line->is_split ? FLAG_SPLIT : 0) |
                               (line->is_coupon ? FLAG_COUPON : 0));
    if (line->code) {
        buffer_add_char(out, ',');
        json_add_string(out, line->code);
    }
    buffer_add_char(out, ']');
}

void order_lines_add_text(Buffer *out, List lines)
{
    buffer_add_char(out, '[');
    EACH (const OrderLine, line, lines) {
        EACH (const OrderPart, part, line->parts) {
            if (line_index || part_index)
                buffer_add_char(out, ',');
            add_entry(out, line, part);
        }
    }
    buffer_add_char(out, ']');
}

const OrderLine *order_lines_find(List lines, const char *name)
{
    EACH (const OrderLine, line, lines)
        if (strcmp(line->name, name) == 0)
            return line;
    return NULL;
}

OrderLine *order_line_copy(Arena *arena, const OrderLine *line)
{
    OrderLine *copy = ARENA_CLONE(arena, *line);
    copy->parts = (List){0};
    EACH (const OrderPart, part, line->parts)
        list_append(&copy->parts, arena, ARENA_CLONE(arena, *part));
    return copy;
}

int64_t order_line_quantity(const OrderLine *line)
{
    int64_t quantity = 0;
    EACH (const OrderPart, part, line->parts)
        quantity += part->quantity;
    return quantity;
}
