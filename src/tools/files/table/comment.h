/* The lines that people and their tools put around data: comments, rules and Markdown fences. */
#pragma once

#include "base/text.h"

/* `start` is a trimmed line, or a row's first cell. One like "#" or "---" is a value unless it
 * `is_alone` on its line. */
bool comment_is(Span start, bool is_alone);

/* The text from its first line that is neither empty nor a comment. */
const char *comments_skip(const char *text);
