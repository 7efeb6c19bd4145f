#include "base/map.h"

#include <string.h>
#include <xxhash.h>

#define HASH_FUNCTION(key, length, hash) ((hash) = (unsigned)XXH3_64bits(key, length))
#define uthash_malloc(size) arena_alloc(arena, size)
#define uthash_free(memory, size) ((void)0)
#include <uthash.h>

/* Most of a batch's maps hold a few keys of one event. */
#undef HASH_INITIAL_NUM_BUCKETS
#undef HASH_INITIAL_NUM_BUCKETS_LOG2
#define HASH_INITIAL_NUM_BUCKETS 4U
#define HASH_INITIAL_NUM_BUCKETS_LOG2 2U

/* Each entry of a chain is a cache miss, so grow before chains reach the usual 10. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 6U

typedef struct MapEntry {
    void *value;
    UT_hash_handle hh;
} MapEntry;

void *map_get(const Map *map, const char *key)
{
    MapEntry *entry;
    HASH_FIND_STR(map->entries, key, entry);
    return entry ? entry->value : NULL;
}

void **map_slot(Map *map, Arena *arena, const char *key)
{
    unsigned length = (unsigned)strlen(key);
    unsigned hash;
    MapEntry *entry;
    HASH_VALUE(key, length, hash);
    HASH_FIND_BYHASHVALUE(hh, map->entries, key, length, hash, entry);
    if (!entry) {
        entry = ARENA_NEW(arena, MapEntry);
        HASH_ADD_KEYPTR_BYHASHVALUE(hh, map->entries, key, length, hash, entry);
    }
    return &entry->value;
}

void **map_number_slot(Map *map, Arena *arena, int64_t key)
{
    MapEntry *entry;
    HASH_FIND(hh, map->entries, &key, sizeof key, entry);
    if (!entry) {
        int64_t *kept = ARENA_NEW(arena, int64_t);
        *kept = key;
        entry = ARENA_NEW(arena, MapEntry);
        HASH_ADD_KEYPTR(hh, map->entries, kept, sizeof key, entry);
    }
    return &entry->value;
}
