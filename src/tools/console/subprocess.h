/* Running another of headcount's commands with the console's settings. So a download is exactly
 * what `export` prints, and an erasure is all that `erase` does. */
#pragma once

#include <uv.h>

#include "console/shared.h"

#define MAX_SUBPROCESSES 4

/* It must not be moved while it runs. */
typedef struct {
    Console *console;
    uv_loop_t loop; /* Its own, because each connection has a thread. */
    uv_process_t process;
    bool has_succeeded;
    int output; /* A pipe. */
    int errors; /* A file in memory. */
} Subprocess;

/* `words` is the command and its arguments, and ends at NULL. */
bool subprocess_start(Subprocess *child, Console *console, const char *const *words,
                      Problem *problem);

/* As read(): 0 at the end of its output. */
ssize_t subprocess_read(Subprocess *child, char *bytes, size_t most_bytes);

/* Waits for its end, which comes early if output is left unread. Fails in its own words. */
bool subprocess_finish(Subprocess *child, Problem *problem);
