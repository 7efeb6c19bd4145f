/* An array of pointers that grows in an arena, which owns it. A zeroed List is empty.
 *
 * Adding never disturbs what an earlier copy of the List sees, so a copy is a snapshot. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    void **items;
    uint32_t count;
    uint32_t capacity;
} List;

/* EACH (Event, event, batch->events) { ... } declares `event` and `event_index`. It goes through
 * the list as it was at the start. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `type` and `item` form a declaration. */
#define EACH(type, item, list)                                                                    \
    for (List item##_list = (list), *item##_once = &item##_list; item##_once;)                    \
        for (uint32_t item##_index = 0; item##_once; item##_once = NULL)                          \
            for (type * item;                                                                     \
                 item##_index < item##_list.count && (item = item##_list.items[item##_index], 1); \
                 item##_index++)
/* NOLINTEND(bugprone-macro-parentheses) */

void list_append(List *list, Arena *arena, const void *item);

/* NULL if it is empty. */
static inline void *list_last(List list)
{
    return list.count ? list.items[list.count - 1] : NULL;
}

bool list_has(List list, const void *item);

/* `compare` gets pointers to items, as from qsort(). */
void list_sort(List *list, int (*compare)(const void *, const void *));

/* For a list of strings: in byte order. */
void list_sort_texts(List *texts);
