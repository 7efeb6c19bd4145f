/* SHA-256, from Nettle, with digests in hexadecimal. */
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
