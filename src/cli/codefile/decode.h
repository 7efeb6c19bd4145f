/* Turning a file's bytes into text, whichever program saved it. */
#pragma once

#include "base/problem.h"
#include "base/text.h"

typedef enum {
    DECODE_FAILED,
    DECODE_UNICODE,
    DECODE_GUESSED, /* It is not Unicode, and was taken for Windows-1252. */
} Decoded;

/* Fills the caller's empty `text` with UTF-8 that has no NUL and no byte-order mark, and whose
 * lines end in \n. Refuses workbooks, and other files that are not plain text. */
Decoded decode_file(Span bytes, Buffer *text, Problem *problem);
