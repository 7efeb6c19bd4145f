/* Running another of headcount's commands with the console's settings, so that a download is
 * exactly what `export` prints, and an erasure does all that `erase` does. */
#pragma once

#include <uv.h>

#include "console/shared.h"

#define MAX_SUBPROCESSES 4

/* libuv keeps pointers into this struct, so it must not be moved while the command runs. */
typedef struct {
    Console *console;
    uv_loop_t loop; /* Each command has a loop, because each connection has a thread. */
    uv_process_t process;
    bool has_succeeded;
    int output; /* A pipe. */
    int errors; /* A file in memory. */
} Subprocess;

/* `words` is the command and its arguments, and ends at NULL. Anyone on the machine can see those,
 * so a person's name goes in `input`, which becomes the command's standard input. */
bool subprocess_start(Subprocess *child, Console *console, const char *const *words,
                      const char *input, Problem *problem);

/* Reads the command's output as read() does, and so returns 0 at its end. */
ssize_t subprocess_read(Subprocess *child, char *bytes, size_t most_bytes);

/* Waits for the command to end. Output that is still unread cuts the command short. If the command
 * failed, `problem` gets what it printed on standard error. */
bool subprocess_finish(Subprocess *child, Problem *problem);
