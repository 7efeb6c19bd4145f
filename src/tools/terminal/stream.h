/* The commands' files and standard streams. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/problem.h"

#define ERASE_REST_OF_LINE "\033[K"

/* Reads to the end, which must come within `most_bytes`, a whole number of MiB. */
bool stream_read_all(FILE *stream, size_t most_bytes, Buffer *bytes, Problem *problem);

/* These write to standard output at once. The first frees `text`. */
bool stream_print(Buffer *text, Problem *problem);
bool stream_print_json_line(const char *json, Problem *problem);

/* The ending of a noun that follows this count. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

/* Whether it is a terminal that understands escape sequences. */
bool stream_is_terminal(FILE *stream);

/* Shows how far a job has got on standard error, if that is a terminal, or erases that. */
void stream_show_progress(size_t done, size_t total, const char *things);
void stream_erase_progress(void);

/* Adds JSON text with the same value, but without the control characters that JSON lets stand in a
 * string and a terminal would obey. */
void stream_add_json(Buffer *out, const char *json);
