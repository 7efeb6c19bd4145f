#include "base/memory.h"

#include <stdlib.h>

#include "base/log.h"

void invariant_broken(const char *condition, const char *file, int line)
{
    log_error("%s:%d: broken invariant: %s", file, line, condition);
    abort();
}

static void *checked(void *memory)
{
    if (!memory) {
        log_error("out of memory");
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
