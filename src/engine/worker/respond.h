/* Answering a job that is no longer in the scheduler. Each function hands the reply to the queue,
 * or to the job's batch message, counts it, and frees the job. */
#pragma once

#include "worker/worker.h"

void respond_with_json(Worker *worker, Job *job, Status status, Span json);
void respond_with_reply(Worker *worker, Job *job, const Reply *reply);

/* For a refusal that no rule decided. */
void respond_with_status(Worker *worker, Job *job, Status status, const char *message);
