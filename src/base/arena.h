/* Memory for many small things that die together. A zeroed Arena is empty and ready, and owns all
 * that it hands out until arena_free(). */
#pragma once

#include <stddef.h>

typedef struct Arena {
    struct ArenaBlock *newest;
    size_t used_bytes; /* Of the newest block. */
    size_t total_bytes;
} Arena;

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (count)))

/* Zeroed, and aligned for pointers and 64-bit numbers. */
void *arena_alloc(Arena *arena, size_t size);

/* A copy of `size` bytes. */
void *arena_clone(Arena *arena, const void *memory, size_t size);
#define ARENA_CLONE(arena, value) arena_clone(arena, &(value), sizeof(value))

/* The copies end in NUL. A copy of NULL is NULL. */
char *arena_copy(Arena *arena, const char *text, size_t length);
char *arena_copy_text(Arena *arena, const char *text);
char *arena_format(Arena *arena, const char *format, ...) __attribute__((format(printf, 2, 3)));

void arena_free(Arena *arena);
