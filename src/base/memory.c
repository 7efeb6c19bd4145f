#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>

/* Not through the log, which itself allocates and checks invariants. */
void invariant_broken(const char *condition, const char *file, int line)
{
    fprintf(stderr, "headcount: %s:%d: broken invariant: %s\n", file, line, condition);
    abort();
}

static void *checked(void *memory)
{
    if (!memory) {
        fputs("headcount: out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *memory_zeroed(size_t size)
{
    return checked(calloc(1, size));
}

void *memory_resize(void *memory, size_t size)
{
    return checked(realloc(memory, size));
}
