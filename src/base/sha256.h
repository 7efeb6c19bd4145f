/* SHA-256, from Nettle, in the forms that headcount stores. */
#pragma once

#include <nettle/sha2.h>

#include "base/text.h"

typedef struct sha256_ctx Sha256;

typedef struct {
    char digits[2 * SHA256_DIGEST_SIZE + 1]; /* Hexadecimal, in lower case. */
} Digest;

Sha256 sha256_start(void);
void sha256_add(Sha256 *hash, Span bytes);
Digest sha256_finish(Sha256 *hash);

/* A hash that is under way, as text that any machine can take up again. */
const char *sha256_save(Arena *arena, const Sha256 *hash);
Sha256 sha256_restore(const char *text);
