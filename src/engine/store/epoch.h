/* Raising a queue's epoch. From its commit on, every transaction that an earlier holder of the
 * lease begins is rolled back, even if that holder was frozen and knows nothing of it. */
#pragma once

#include "store/client/task.h"

typedef struct {
    Task task;
    const char *queue_id; /* Borrowed. */
    int step;
    int64_t epoch; /* The result. */
} EpochRaise;

void epoch_raise_init(EpochRaise *raise, const char *queue_id);
