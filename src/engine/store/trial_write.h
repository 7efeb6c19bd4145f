/* Tells a server that refuses all writes from one that refuses certain rows. It makes an event, a
 * registration and a refusal with made-up names, and always rolls them back. */
#pragma once

#include "store/transaction.h"

typedef struct {
    Task task;
    Arena arena;
    Transaction transaction;
    bool has_rolled_back;
} TrialWrite;

/* `nonce` makes its names unlike any that exist. Borrows the prefix. */
void trial_write_init(TrialWrite *trial, const char *prefix, uint64_t nonce);
void trial_write_free(TrialWrite *trial);
