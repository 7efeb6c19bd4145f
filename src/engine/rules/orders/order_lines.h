/* An order's lines, and the text in which its row stores them. A line is never altered once it is
 * in an order: an edit makes a new one. The arena that is passed in owns all that is made here. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/list.h"

/* One of the events that a line names. */
typedef struct {
    const char *event;
    const char *registration; /* NULL if the event serves none of the line. */
    int64_t quantity;         /* As the order left it, so that a cancel from outside shows. */
} OrderPart;

/* The user, the `data` and the options are in the parts' registrations alone. */
typedef struct {
    const char *name;
    List parts; /* OrderPart, in the order in which their events were named. */
    bool is_split;
    bool is_coupon;
    const char *code; /* The particular one that it holds, or NULL. */
    int64_t overrides;
} OrderLine;

/* OrderLine, sorted by name. The text has an entry for each part, ended by a line feed, which the
 * view headcount_order_lines reads too. Tabs separate its line, event, registration, quantity,
 * flags and code. No name has a control character, so nothing is escaped. */
List order_lines_read(Arena *arena, const char *text);
void order_lines_add_text(Buffer *out, List lines);

/* NULL if there is none of that name. */
const OrderLine *order_lines_find(List lines, const char *name);

/* A copy whose parts can be altered. */
OrderLine *order_line_copy(Arena *arena, const OrderLine *line);

/* The places that its parts had when it was last set. */
int64_t order_line_quantity(const OrderLine *line);
