#include "base/sha256.h"

#include <nettle/base16.h>

Sha256 sha256_start(void)
{
    Sha256 hash;
    sha256_init(&hash);
    return hash;
}

void sha256_add(Sha256 *hash, Span bytes)
{
    sha256_update(hash, bytes.length, (const uint8_t *)bytes.bytes);
}

Digest sha256_finish(Sha256 *hash)
{
    uint8_t bytes[SHA256_DIGEST_SIZE];
    Digest digest = {""};
    sha256_digest(hash, sizeof bytes, bytes);
    base16_encode_update(digest.digits, sizeof bytes, bytes);
    return digest;
}
