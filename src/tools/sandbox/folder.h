/* A temporary folder that only its user can enter, and that goes however the program ends.
 *
 * A process of its own removes it, once this process and all that it starts have ended. They all
 * hold one end of a pipe, so that works after SIGKILL too. */
#pragma once

#include <sys/types.h>

#include "base/problem.h"

typedef struct {
    char path[80]; /* Short enough for a socket in it, and needs no quoting. */
    pid_t remover;
    int in_use; /* The pipe's end. */
} TemporaryFolder;

bool temporary_folder_make(TemporaryFolder *folder, Problem *problem);

/* Waits until it is gone, so end every child first. */
void temporary_folder_remove(TemporaryFolder *folder);
