/* The ids that `load` gives to rows that have none. They make a second run of a file a repeat, so
 * a row's id must never change from one version to the next.
 *
 * A LoadHash owns its state until load_hash_finish(). */
#pragma once

#include <xxhash.h>

#include "rules/request.h"

/* Of the run's name and the meaning of all its requests, so that saving the file again, or
 * respelling a value, makes no new load. It folds users and codes, as most events do. */
typedef struct {
    XXH3_state_t *state;
    XXH128_hash_t digest; /* Zero until it is finished. */
} LoadHash;

void load_hash_start(LoadHash *hash, const char *run);
void load_hash_add(LoadHash *hash, const Request *request, bool has_own_id);
void load_hash_finish(LoadHash *hash);

/* Requests count from 1. */
const char *row_id(Arena *arena, const LoadHash *hash, size_t number);

/* Two files that differ only in the spelling of users or codes get the same ids, which conflict in
 * a case-sensitive event. This is the id for a second try of `request`, which has its first. */
const char *row_id_with_spelling(Arena *arena, const Request *request);
