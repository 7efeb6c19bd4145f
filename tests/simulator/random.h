/* Random numbers that a seed repeats on every machine. */
#pragma once

#include <stdbool.h>
#include <xxhash.h>

typedef struct {
    uint64_t seed;
    uint64_t count;
} Random;

static inline int random_below(Random *random, int bound)
{
    random->count++;
    return (int)(XXH3_64bits_withSeed(&random->count, sizeof random->count, random->seed) %
                 (uint64_t)bound);
}

static inline bool random_percent(Random *random, int percent)
{
    return random_below(random, 100) < percent;
}
