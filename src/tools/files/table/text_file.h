/* Turning a file's bytes into text, whichever program saved it. ICU tells its encoding, and
 * libmagic whether it is some other kind of file.
 *
 * A TextFile owns its text until text_file_free(), which must follow a failure too. */
#pragma once

#include "base/problem.h"
#include "base/text.h"

typedef struct {
    Buffer text;     /* UTF-8 without a NUL or a byte-order mark. Its lines end in \n. */
    bool is_guessed; /* It is not Unicode, and was taken for Windows-1252. */
} TextFile;

/* `path` may be "-" for standard input. `encoding` is a name that iconv knows, or NULL. */
bool text_file_read(TextFile *file, const char *path, const char *encoding, Problem *problem);
bool text_file_decode(TextFile *file, Span bytes, const char *encoding, Problem *problem);
void text_file_free(TextFile *file);

/* What messages call the file at `path`. */
const char *text_file_name(const char *path);

/* Readies the text for reading as a table, or refuses it as XML, JSON or the like. */
bool text_file_expect_table(TextFile *file, Problem *problem);
