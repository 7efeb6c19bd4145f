/* Bytes that grow. A zeroed Buffer is empty and ready, and owns its bytes until buffer_free(). */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct {
    char *bytes;
    size_t length;
    size_t capacity;
} Buffer;

/* Makes room for `extra` more bytes and a NUL. */
void buffer_reserve(Buffer *buffer, size_t extra);

static inline void buffer_add_bytes(Buffer *buffer, const char *bytes, size_t length)
{
    if (!buffer->bytes || buffer->capacity - buffer->length <= length)
        buffer_reserve(buffer, length);
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
}

static inline void buffer_add(Buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

static inline void buffer_add_char(Buffer *buffer, char byte)
{
    buffer_add_bytes(buffer, &byte, 1);
}

void buffer_add_number(Buffer *buffer, int64_t number);
void buffer_format(Buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The bytes as a C string, valid until the buffer next changes. */
char *buffer_text(Buffer *buffer);

/* Empties the buffer and keeps its memory. */
void buffer_clear(Buffer *buffer);

/* Empties a buffer that is used again and again, and frees it if one large text has grown it. */
void buffer_reset(Buffer *buffer);
void buffer_free(Buffer *buffer);
