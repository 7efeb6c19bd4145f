/* A hash table to pointers, from either texts or numbers, in an arena that owns it. A zeroed Map is
 * empty. It borrows its texts. */
#pragma once

#include <stdint.h>

#include "base/arena.h"

typedef struct {
    struct MapEntry *entries;
    uint32_t count, capacity;
} Map;

/* NULL if there is none. */
void *map_get(const Map *map, const char *key);

/* Where the key's value is kept, until another key is added. It holds NULL if the key is new. */
void **map_slot(Map *map, Arena *arena, const char *key);
void **map_number_slot(Map *map, Arena *arena, int64_t key);
