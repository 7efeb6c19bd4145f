#include "worker/seen_ids.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"

/* With three bits for each id, a full filter is wrong about one id in a hundred. */
#define FILTER_WORDS 65536

static void start_filter(SeenIds *seen)
{
    free(seen->older);
    seen->older = seen->newer;
    seen->newer = memory_zeroed(FILTER_WORDS * sizeof *seen->newer);
    seen->newer_count = 0;
}

bool seen_ids_add(SeenIds *seen, const char *id)
{
    if (!seen->newer || seen->newer_count == SEEN_IDS)
        start_filter(seen);
    uint64_t hash = XXH3_64bits(id, strlen(id));
    size_t word = (hash >> 32) % FILTER_WORDS;
    uint64_t bits = 0;
    for (int i = 0; i < 3; i++, hash /= 64)
        bits |= UINT64_C(1) << hash % 64;
    bool was_seen =
        (seen->newer[word] & bits) == bits || (seen->older && (seen->older[word] & bits) == bits);
    seen->newer[word] |= bits;
    seen->newer_count++;
    return was_seen;
}

void seen_ids_free(SeenIds *seen)
{
    free(seen->newer);
    free(seen->older);
    *seen = (SeenIds){0};
}
