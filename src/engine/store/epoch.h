/* Checking a database against a queue's mark, and raising the queue's epoch. From the commit of a
 * raise on, every transaction that an earlier holder of the lease begins is rolled back, even if
 * that holder was frozen and knows nothing of it. */
#pragma once

#include "store/client/task.h"
#include "store/mark.h"

typedef enum {
    EPOCH_ONLY_CHECK,
    EPOCH_RAISE_IF_SOUND, /* Not in a database that is behind the mark, or has a later schema. */
    EPOCH_RAISE_ANYWAY,
} EpochAction;

typedef struct {
    Task task;
    EpochAction action;
    const char *queue_id; /* Borrowed. */
    Mark mark;
    int step;

    MarkCheck check;
    int64_t epoch; /* The new one, which is above the mark's, or 0 if it was not raised. */
} EpochTask;

void epoch_task_init(EpochTask *task, EpochAction action, const char *queue_id, Mark mark);
