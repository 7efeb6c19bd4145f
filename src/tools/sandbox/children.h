/* The programs that a sandbox runs, and waiting while watching over them. None outlives this
 * process. Every wait fails as soon as one of them has failed, or a signal asks for the end. */
#pragma once

#include <sys/types.h>

#include "base/problem.h"

typedef enum {
    CHILD_DAEMON,
    CHILD_REDIS,
    CHILD_INSTALLER,
    CHILD_DATABASE,
    CHILD_COUNT
} Child;

typedef struct {
    const char *folder;      /* Borrowed. They run in it, and each has a log there. */
    pid_t pids[CHILD_COUNT]; /* 0 for one that does not run. */
    bool may_end[CHILD_COUNT];
    int signals;
    bool was_interrupted;
} Children;

/* From here on SIGINT, SIGTERM and SIGHUP only fail the next wait. */
bool children_init(Children *children, const char *folder, Problem *problem);

/* `arguments` ends in NULL, and starts with the name that the program is to see as its own. */
bool children_start(Children *children, Child child, const char *path, const char *const *arguments,
                    Problem *problem);

/* Sends the signal, unless it is 0, and waits for the child to end well. */
bool children_finish(Children *children, Child child, int signal, Problem *problem);

void children_kill_all(Children *children);

/* Says whether the wait is over. It may leave the reason why not in `problem`. */
typedef bool WaitCondition(void *context, Problem *problem);

/* Fails after two minutes, saying that it waited for `what`. */
bool children_wait_until(Children *children, WaitCondition *is_over, void *context,
                         const char *what, Problem *problem);

/* Waits until reading from `input` would not block. */
bool children_wait_for_input(Children *children, int input, Problem *problem);
