/* Open addressing, because a batch's keys are seldom in the processor's cache. Here a look-up of a
 * new key reads one line of it, where a table of chains reads three or more. */
#include "base/map.h"

#include <stdbool.h>
#include <string.h>
#include <xxhash.h>

/* Most of a batch's maps hold a few keys of one event. */
#define FIRST_CAPACITY 4U

/* Flags, kept in the top bits of an entry's hash. */
#define IS_USED (UINT64_C(1) << 63)
#define IS_TEXT (UINT64_C(1) << 62)

typedef struct MapEntry {
    uint64_t hash;
    union {
        const char *text;
        int64_t number;
    };
    void *value;
} MapEntry;

static MapEntry key_of_text(const char *text)
{
    return (MapEntry){XXH3_64bits(text, strlen(text)) | IS_TEXT | IS_USED, .text = text};
}

static MapEntry key_of_number(int64_t number)
{
    return (MapEntry){(XXH3_64bits(&number, sizeof number) & ~IS_TEXT) | IS_USED, .number = number};
}

static bool has_key(const MapEntry *entry, const MapEntry *key)
{
    return entry->hash == key->hash && (entry->number == key->number ||
                                        (key->hash & IS_TEXT && !strcmp(entry->text, key->text)));
}

/* The key's entry, or the empty one where it would go. */
static MapEntry *find(const Map *map, const MapEntry *key)
{
    for (uint64_t place = key->hash;; place++) {
        MapEntry *entry = &map->entries[place & (map->capacity - 1)];
        if (!entry->hash || has_key(entry, key))
            return entry;
    }
}

static void grow(Map *map, Arena *arena)
{
    Map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : FIRST_CAPACITY;
    map->entries = ARENA_ARRAY(arena, MapEntry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].hash)
            *find(map, &old.entries[i]) = old.entries[i];
}

static void **slot_of(Map *map, Arena *arena, MapEntry key)
{
    MapEntry *entry = map->capacity ? find(map, &key) : NULL;
    if (entry && entry->hash)
        return &entry->value;
    if (!entry || map->count == map->capacity / 4 * 3) {
        grow(map, arena);
        entry = find(map, &key);
    }
    map->count++;
    *entry = key;
    return &entry->value;
}

void *map_get(const Map *map, const char *key)
{
    if (!map->count)
        return NULL;
    MapEntry wanted = key_of_text(key);
    return find(map, &wanted)->value;
}

void **map_slot(Map *map, Arena *arena, const char *key)
{
    return slot_of(map, arena, key_of_text(key));
}

void **map_number_slot(Map *map, Arena *arena, int64_t key)
{
    return slot_of(map, arena, key_of_number(key));
}
