/* The ids of recent requests, as two Bloom filters: the one being filled, and the one before it. A
 * batch assumes that an id in neither is new, and looks up only the others. A wrong assumption
 * fails the transaction, which is tried again, so no reply depends on the filters.
 *
 * A zeroed SeenIds is empty, and owns its memory until seen_ids_free(). */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t *newer;
    uint64_t *older;
    uint32_t newer_count;
} SeenIds;

/* At least this many of the latest are remembered. */
#define SEEN_IDS 250000

/* Returns whether it may have been added before. */
bool seen_ids_add(SeenIds *seen, const char *id);

void seen_ids_free(SeenIds *seen);
