#include "files/load/row_id.h"

#include <inttypes.h>

#include "base/memory.h"
#include "rules/ops/ops.h"
#include "rules/ops/steps.h"

static void add_meaning(Buffer *meaning, const Request *request, bool is_case_sensitive)
{
    bool for_each_leaf[MAX_STEPS];
    memset(for_each_leaf, is_case_sensitive, sizeof for_each_leaf);
    steps_add_meaning(meaning, request, for_each_leaf);
}

void load_hash_start(LoadHash *hash, const char *run)
{
    *hash = (LoadHash){XXH3_createState()};
    REQUIRE(hash->state);
    XXH3_128bits_reset(hash->state);
    XXH3_128bits_update(hash->state, run, strlen(run) + 1);
}

void load_hash_add(LoadHash *hash, const Request *request, bool has_own_id)
{
    Buffer meaning = {0};
    buffer_format(&meaning, "\n%s\n%s\n", op_name(request->op), has_own_id ? request->id : "");
    add_meaning(&meaning, request, false);
    XXH3_128bits_update(hash->state, meaning.bytes, meaning.length);
    buffer_free(&meaning);
}

void load_hash_finish(LoadHash *hash)
{
    hash->digest = XXH3_128bits_digest(hash->state);
    XXH3_freeState(hash->state);
    hash->state = NULL;
}

const char *row_id(Arena *arena, const LoadHash *hash, size_t number)
{
    return arena_format(arena, "load-%016" PRIx64 "%016" PRIx64 "-%06zu", hash->digest.high64,
                        hash->digest.low64, number);
}

const char *row_id_with_spelling(Arena *arena, const Request *request)
{
    Buffer meaning = {0};
    add_meaning(&meaning, request, true);
    uint64_t spelling = XXH3_64bits(meaning.bytes, meaning.length);
    buffer_free(&meaning);
    return arena_format(arena, "%s-%016" PRIx64, request->id, spelling);
}
