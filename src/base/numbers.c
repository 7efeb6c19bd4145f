#include "base/numbers.h"

#include <stdlib.h>

#include "base/buffer.h"
#include "base/memory.h"

void numbers_append(Numbers *numbers, Arena *arena, int64_t number)
{
    if (numbers->count == numbers->capacity) {
        numbers->capacity = MAX_OF(2 * numbers->capacity, 4U);
        int64_t *items = ARENA_ARRAY(arena, int64_t, numbers->capacity);
        if (numbers->count)
            memcpy(items, numbers->items, numbers->count * sizeof *items);
        numbers->items = items;
    }
    numbers->items[numbers->count++] = number;
}

static int compare_numbers(const void *a, const void *b)
{
    return COMPARE(*(const int64_t *)a, *(const int64_t *)b);
}

void numbers_sort(Numbers *numbers)
{
    if (numbers->count > 1)
        qsort(numbers->items, numbers->count, sizeof *numbers->items, compare_numbers);
}

uint32_t numbers_count_below(Numbers sorted, int64_t number)
{
    uint32_t low = 0;
    uint32_t high = sorted.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (sorted.items[middle] < number)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool numbers_remove(Numbers *numbers, int64_t number)
{
    for (uint32_t i = 0; i < numbers->count; i++) {
        if (numbers->items[i] != number)
            continue;
        memmove(&numbers->items[i], &numbers->items[i + 1], (--numbers->count - i) * sizeof number);
        return true;
    }
    return false;
}

Numbers numbers_parse(Arena *arena, const char *text)
{
    Numbers numbers = {0};
    while (text && *text) {
        char *end;
        numbers_append(&numbers, arena, strtoll(text, &end, 10));
        text = end + (*end != '\0');
    }
    return numbers;
}

const char *numbers_text(Arena *arena, Numbers numbers)
{
    Buffer buffer = {0};
    for (uint32_t i = 0; i < numbers.count; i++) {
        if (i)
            buffer_add_char(&buffer, ',');
        buffer_add_number(&buffer, numbers.items[i]);
    }
    const char *text = arena_copy(arena, buffer.bytes, buffer.length);
    buffer_free(&buffer);
    return text;
}
