#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/memory.h"

#define MOST_KEPT_BYTES (2 * MIB)

void buffer_reserve(Buffer *buffer, size_t extra)
{
    size_t needed = buffer->length + extra + 1;
    if (buffer->bytes && needed <= buffer->capacity)
        return;
    buffer->capacity = MAX_OF(needed, MAX_OF(2 * buffer->capacity, (size_t)256));
    buffer->bytes = memory_resize(buffer->bytes, buffer->capacity);
}

/* Several numbers go into every row and reply, and printf would take most of that time. */
void buffer_add_number(Buffer *buffer, int64_t number)
{
    char digits[20];
    size_t start = sizeof digits;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    do {
        digits[--start] = (char)('0' + rest % 10);
        rest /= 10;
    } while (rest);
    if (number < 0)
        digits[--start] = '-';
    buffer_add_bytes(buffer, digits + start, sizeof digits - start);
}

void buffer_format(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    REQUIRE(length >= 0);

    buffer_reserve(buffer, (size_t)length);
    va_start(arguments, format);
    vsnprintf(buffer->bytes + buffer->length, (size_t)length + 1, format, arguments);
    va_end(arguments);
    buffer->length += (size_t)length;
}

char *buffer_text(Buffer *buffer)
{
    buffer_reserve(buffer, 0);
    buffer->bytes[buffer->length] = '\0';
    return buffer->bytes;
}

void buffer_clear(Buffer *buffer)
{
    buffer->length = 0;
}

void buffer_reset(Buffer *buffer)
{
    buffer_clear(buffer);
    if (buffer->capacity > MOST_KEPT_BYTES)
        buffer_free(buffer);
}

void buffer_free(Buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (Buffer){0};
}
