/* The programs that a sandbox runs, and the private folder that they run in. Neither outlives this
 * process, however it ends. Every wait fails as soon as a program has failed, or a signal has asked
 * for the end. */
#pragma once

#include <uv.h>

#include "base/problem.h"

typedef enum {
    CHILD_DAEMON,
    CHILD_REDIS,
    CHILD_INSTALLER,
    CHILD_DATABASE,
    CHILD_COUNT
} Child;

/* It starts zeroed, and must not be moved. */
typedef struct {
    char folder[80]; /* Short enough for a socket in it, and needs no quoting. */
    bool was_interrupted;

    uv_loop_t loop;
    uv_signal_t signals[3];
    uv_process_t processes[CHILD_COUNT];
    bool is_running[CHILD_COUNT], may_end[CHILD_COUNT];
    bool is_closing;
    Problem failure; /* Empty until a program has failed. */
    uv_process_t cleaner;
    int to_cleaner; /* A pipe, or 0. */
} Children;

/* From here on SIGINT, SIGTERM and SIGHUP only fail the next wait. */
bool children_open(Children *children, Problem *problem);

/* Kills the programs and removes the folder. Call it after a failure too. */
void children_close(Children *children);

/* `arguments` ends in NULL, and starts with the name that the program is to see as its own. */
bool children_start(Children *children, Child child, const char *path, const char *const *arguments,
                    Problem *problem);

/* Sends the signal, unless it is 0, and waits for the child to end well. */
bool children_finish(Children *children, Child child, int signal, Problem *problem);

/* Says whether the wait is over. It may leave the reason why not in `problem`. */
typedef bool WaitCondition(void *context, Problem *problem);

/* Fails after two minutes, saying that it waited for `what`. */
bool children_wait_until(Children *children, WaitCondition *is_over, void *context,
                         const char *what, Problem *problem);

/* Waits until reading from `input` would not block. */
bool children_wait_for_input(Children *children, int input, Problem *problem);
