#include "base/arena.h"

#include <sanitizer/asan_interface.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* A block is a quarter of its arena, so that one request's arena has little to spare and a batch's
 * is fast. */
#define SMALLEST_BLOCK_BYTES ((size_t)640)
#define LARGEST_BLOCK_BYTES (64 * KIB)
#define ALIGNMENT ((size_t)8)

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t size;
    char bytes[];
} ArenaBlock;

static void add_block(Arena *arena, size_t least_size)
{
    size_t usual =
        MIN_OF(MAX_OF(arena->total_bytes / 4, SMALLEST_BLOCK_BYTES), LARGEST_BLOCK_BYTES);
    size_t size = MAX_OF(usual, least_size);
    ArenaBlock *block = memory_resize(NULL, sizeof *block + size);
    block->older = arena->newest;
    block->size = size;
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    arena->newest = block;
    arena->used_bytes = 0;
    arena->total_bytes += size;
}

static void *take(Arena *arena, size_t size)
{
    size_t padded = (size + ALIGNMENT - 1) & ~(ALIGNMENT - 1);
    if (!arena->newest || arena->newest->size - arena->used_bytes < padded)
        add_block(arena, padded);
    void *memory = arena->newest->bytes + arena->used_bytes;
    arena->used_bytes += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_alloc(Arena *arena, size_t size)
{
    return memset(take(arena, size), 0, size);
}

void *arena_clone(Arena *arena, const void *memory, size_t size)
{
    return size ? memcpy(take(arena, size), memory, size) : NULL;
}

char *arena_copy(Arena *arena, const char *text, size_t length)
{
    if (!text)
        return NULL;
    char *copy = memcpy(take(arena, length + 1), text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_copy_text(Arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text)) : NULL;
}

char *arena_format(Arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    REQUIRE(length >= 0);

    char *text = take(arena, (size_t)length + 1);
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(Arena *arena)
{
    /* The Arena itself may live in one of its blocks. */
    ArenaBlock *block = arena->newest;
    *arena = (Arena){0};
    while (block) {
        ArenaBlock *older = block->older;
        free(block);
        block = older;
    }
}
