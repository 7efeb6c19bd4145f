/* Allocation and invariants. Running out of memory aborts, like a broken invariant: nothing is
 * acknowledged before it is committed, so a restart loses nothing. */
#pragma once

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define KIB ((size_t)1024)
#define MIB (KIB * KIB)

/* An assertion that stays on in every build. */
#define REQUIRE(condition) \
    ((condition) ? (void)0 : invariant_broken(#condition, __FILE__, __LINE__))

_Noreturn void invariant_broken(const char *condition, const char *file, int line);

/* These never return NULL. The caller frees. */
void *memory_zeroed(size_t size);
void *memory_resize(void *memory, size_t size);
