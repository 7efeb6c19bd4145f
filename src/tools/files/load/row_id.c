#include "files/load/row_id.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"
#include "producer/request_words.h"
#include "rules/ops/ops.h"
#include "rules/ops/steps.h"
#include "rules/orders/decide_order.h"

static void add_meaning(Buffer *meaning, const Request *request, bool is_case_sensitive)
{
    bool for_each_leaf[MAX_STEPS];
    memset(for_each_leaf, is_case_sensitive, sizeof for_each_leaf);
    if (request->order)
        order_add_meaning(meaning, request);
    else
        steps_add_meaning(meaning, request, for_each_leaf);
}

bool is_stock_take(const Request *request)
{
    return (request->stated & (FIELD(ON_HAND) | FIELD(ON_SHELF))) != 0;
}

void load_hash_start(LoadHash *hash, const char *run)
{
    load_hash_free(hash);
    *hash = (LoadHash){XXH3_createState()};
    REQUIRE(hash->state);
    memset(hash->name, '0', LOAD_NAME_LENGTH);
    XXH3_128bits_reset(hash->state);
    XXH3_128bits_update(hash->state, run, strlen(run) + 1);
}

void load_hash_add(LoadHash *hash, const RowRequest *row, const Request *request)
{
    if (row->was_negative)
        return;
    bool has_own_id = members_find(row->members, "id");
    Buffer meaning = {0};
    buffer_format(&meaning, "\n%s\n%s\n", op_name(request->op), has_own_id ? request->id : "");
    add_meaning(&meaning, request, false);
    XXH3_128bits_update(hash->state, meaning.bytes, meaning.length);
    const HashedRow hashed = {XXH3_64bits(meaning.bytes, meaning.length), ++hash->last_number};
    buffer_free(&meaning);
    if (row->placeholder)
        return;
    buffer_add_bytes(&hash->rows, (const char *)&hashed, sizeof hashed);
    hash->can_double |= !has_own_id && !is_stock_take(request);
}

static int compare_rows(const void *first, const void *second)
{
    const HashedRow *a = first, *b = second;
    return a->hash != b->hash ? COMPARE(a->hash, b->hash) : COMPARE(a->number, b->number);
}

void load_hash_finish(LoadHash *hash)
{
    XXH128_hash_t digest = XXH3_128bits_digest(hash->state);
    snprintf(hash->name, sizeof hash->name, "%016" PRIx64 "%016" PRIx64, digest.high64,
             digest.low64);
    qsort(buffer_text(&hash->rows), hash->rows.length / sizeof(HashedRow), sizeof(HashedRow),
          compare_rows);
}

void load_hash_free(LoadHash *hash)
{
    XXH3_freeState(hash->state);
    buffer_free(&hash->rows);
}

const char *row_id(Arena *arena, const char *load_name, size_t number)
{
    return arena_format(arena, "load-%s-%06zu", load_name, number);
}

const char *row_id_of(Arena *arena, const char *load_name, const RowRequest *row)
{
    const char *id = row_id(arena, load_name, row->number);
    return row->was_negative ? arena_format(arena, "%s-%016" PRIx64, id, row_hash_without(row, ""))
                             : id;
}

const char *row_id_with_spelling(Arena *arena, const Request *request)
{
    Buffer meaning = {0};
    add_meaning(&meaning, request, true);
    uint64_t spelling = XXH3_64bits(meaning.bytes, meaning.length);
    buffer_free(&meaning);
    return arena_format(arena, "%s-%016" PRIx64, request->id, spelling);
}
