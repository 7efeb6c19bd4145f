/* The ids that `load` gives to rows that have none: the load's name, and the request's number. They
 * make a second run of a file a repeat, so a row's id must never change from one version to the
 * next. For that reason, --skip-bad numbers and hashes the rows that version 3 sent: a row with a
 * placeholder counts although it is not sent, and one with a negative count does not.
 *
 * A zeroed LoadHash can be started, and owns what it keeps until load_hash_free(). */
#pragma once

#include <xxhash.h>

#include "files/load/request_file.h"

#define LOAD_NAME_LENGTH 32

/* Redis keeps these, so they are small. */
typedef struct __attribute__((packed)) {
    uint64_t hash;
    uint32_t number;
} HashedRow;

/* Of the run's name and the meaning of all its requests, so that saving the file again, or
 * respelling a value, makes no new load. It folds users and codes, as most events do. */
typedef struct {
    XXH3_state_t *state;
    char name[LOAD_NAME_LENGTH + 1]; /* All zeros until it is finished. */
    uint32_t last_number;
    Buffer rows;     /* Of HashedRow. Once it is finished, they are sorted by their hashes. */
    bool can_double; /* Some request has no id of its own, and is no stock take. */
} LoadHash;

void load_hash_start(LoadHash *hash, const char *run);
void load_hash_add(LoadHash *hash, const RowRequest *row, const Request *request);
void load_hash_finish(LoadHash *hash);
void load_hash_free(LoadHash *hash);

bool is_stock_take(const Request *request);

/* Requests count from 1. */
const char *row_id(Arena *arena, const char *load_name, size_t number);
const char *row_id_of(Arena *arena, const char *load_name, const RowRequest *row);

/* Two files that differ only in the spelling of users or codes get the same ids, which conflict in
 * a case-sensitive event. This is the id for a second try of `request`, which has its first. */
const char *row_id_with_spelling(Arena *arena, const Request *request);
