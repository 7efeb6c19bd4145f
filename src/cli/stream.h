/* The commands' files and standard streams. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/log.h"

/* Reads to the end, which must come within `most_mib`. */
bool stream_read_all(FILE *stream, size_t most_mib, Buffer *bytes, Problem *problem);

/* Writes `text` to standard output at once, and empties it. */
bool stream_print(Buffer *text, Problem *problem);

/* Whether it is a terminal that understands escape sequences. */
bool stream_is_terminal(FILE *stream);
