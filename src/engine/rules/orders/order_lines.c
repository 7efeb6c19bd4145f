#include "rules/orders/order_lines.h"

#include <stdlib.h>
#include <string.h>

/* These are stored. The request's overrides stand above the flags. */
#define FLAG_SPLIT 1
#define FLAG_COUPON 2
#define FLAG_BITS 2

/* NULL if the cell is empty or missing. */
static const char *next_text(char **entry)
{
    const char *cell = strsep(entry, "\t");
    return cell && *cell ? cell : NULL;
}

static int64_t next_number(char **entry)
{
    const char *cell = next_text(entry);
    return cell ? strtoll(cell, NULL, 10) : 0;
}

static void read_entry(Arena *arena, char *entry, List *lines)
{
    const char *name = next_text(&entry);
    OrderPart part = {.event = next_text(&entry)};
    if (!name || !part.event)
        return;
    part.registration = next_text(&entry);
    part.quantity = next_number(&entry);
    OrderLine *line = list_last(*lines);
    if (!line || strcmp(line->name, name) != 0) {
        int64_t flags = next_number(&entry);
        line = ARENA_NEW(arena, OrderLine);
        *line = (OrderLine){name, .is_split = flags & FLAG_SPLIT, .is_coupon = flags & FLAG_COUPON,
                            .code = next_text(&entry), .overrides = flags >> FLAG_BITS};
        list_append(lines, arena, line);
    }
    list_append(&line->parts, arena, ARENA_CLONE(arena, part));
}

List order_lines_read(Arena *arena, const char *text)
{
    List lines = {0};
    for (char *rest = arena_copy_text(arena, text); rest;)
        read_entry(arena, strsep(&rest, "\n"), &lines);
    return lines;
}

static void add_entry(Buffer *out, const OrderLine *line, const OrderPart *part)
{
    const char *texts[] = {line->name, part->event, part->registration};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        buffer_add(out, texts[i] ? texts[i] : "");
        buffer_add_char(out, '\t');
    }
    buffer_add_number(out, part->quantity);
    buffer_add_char(out, '\t');
    buffer_add_number(out, line->overrides << FLAG_BITS | (line->is_split ? FLAG_SPLIT : 0) |
                               (line->is_coupon ? FLAG_COUPON : 0));
    if (line->code) {
        buffer_add_char(out, '\t');
        buffer_add(out, line->code);
    }
    buffer_add_char(out, '\n');
}

void order_lines_add_text(Buffer *out, List lines)
{
    EACH (const OrderLine, line, lines)
        EACH (const OrderPart, part, line->parts)
            add_entry(out, line, part);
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
