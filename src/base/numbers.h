/* An array of integers that grows in an arena, which owns it, and its text form: 4,17,5. A zeroed
 * Numbers is empty. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

typedef struct {
    int64_t *items;
    uint32_t count;
    uint32_t capacity;
} Numbers;

void numbers_append(Numbers *numbers, Arena *arena, int64_t number);
void numbers_sort(Numbers *numbers);

/* Of sorted numbers: how many are less than `number`. */
uint32_t numbers_count_below(Numbers sorted, int64_t number);

/* Keeps the order of the rest. Returns whether it was there. */
bool numbers_remove(Numbers *numbers, int64_t number);

/* NULL is the text of no numbers. */
Numbers numbers_parse(Arena *arena, const char *text);
const char *numbers_text(Arena *arena, Numbers numbers);
