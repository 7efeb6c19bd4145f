#include "base/list.h"

#include <stdlib.h>
#include <string.h>

void list_append(List *list, Arena *arena, const void *item)
{
    if (list->count == list->capacity) {
        list->capacity = list->capacity ? 2 * list->capacity : 2;
        void **items = ARENA_ARRAY(arena, void *, list->capacity);
        if (list->count)
            memcpy(items, list->items, list->count * sizeof *items);
        list->items = items;
    }
    list->items[list->count++] = (void *)item;
}

bool list_has(List list, const void *item)
{
    EACH (const void, other, list)
        if (other == item)
            return true;
    return false;
}

void list_sort(List *list, int (*compare)(const void *, const void *))
{
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, compare);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void list_sort_texts(List *texts)
{
    list_sort(texts, compare_texts);
}
