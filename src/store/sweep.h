/* The work that no request asks for: finding the events that are due, and pruning one small step
 * of old request records. Both go by index, so with nothing to do they read nothing. */
#pragma once

#include "store/client/task.h"

typedef struct {
    Task task;
    /* Gets each due event's name, valid during the call only. */
    void (*on_due)(void *owner, const char *event);
    int step;
    int due_count;
    bool prunes; /* There were records to prune, so there may be more. */
} Sweep;

#define SWEEP_EVENTS 1000

void sweep_init(Sweep *sweep, void (*on_due)(void *owner, const char *event));
