/* Turning a file's bytes into text. A file is UTF-8, unless its byte-order mark or the caller names
 * another encoding.
 *
 * The text is UTF-8 without a NUL or a byte-order mark, and its lines end in \n. The caller frees
 * it, also after a failure. */
#pragma once

#include "base/problem.h"
#include "base/text.h"

/* `path` may be "-" for standard input. `encoding` is a name that iconv knows, or NULL. */
bool text_file_read(Buffer *text, const char *path, const char *encoding, Problem *problem);
bool text_file_decode(Buffer *text, Span bytes, const char *encoding, Problem *problem);

/* What messages call the file at `path`. */
const char *text_file_name(const char *path);

/* Readies the text for reading as a table, or refuses it as JSON or markup. */
bool text_file_expect_table(Buffer *text, Problem *problem);
