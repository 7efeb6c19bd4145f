#include "base/sha256.h"

#include <inttypes.h>
#include <nettle/base16.h>
#include <stdlib.h>

#include "base/memory.h"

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

/* The eight words of the state, the count of whole blocks, and the bytes after those. */
const char *sha256_save(Arena *arena, const Sha256 *hash)
{
    Buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(hash->state); i++)
        buffer_format(&text, "%" PRIx32 " ", hash->state[i]);
    buffer_format(&text, "%" PRIx64 " ", hash->count);
    for (unsigned i = 0; i < hash->index; i++)
        buffer_format(&text, "%02x", hash->block[i]);
    const char *saved = arena_copy(arena, text.bytes, text.length);
    buffer_free(&text);
    return saved;
}

Sha256 sha256_restore(const char *text)
{
    Sha256 hash = sha256_start();
    char *at = (char *)text;
    for (size_t i = 0; i < COUNT_OF(hash.state); i++)
        hash.state[i] = (uint32_t)strtoul(at, &at, 16);
    hash.count = strtoull(at, &at, 16);
    for (at += *at == ' '; at[0] && at[1]; at += 2) {
        uint8_t byte = (uint8_t)strtoul((char[]){at[0], at[1], '\0'}, NULL, 16);
        sha256_update(&hash, 1, &byte);
    }
    return hash;
}
