/* Running a request or one of its steps, whether or not it has steps of its own. The waitlist is
 * not served between steps, so a step can take what an earlier one freed. */
#pragma once

#include "rules/ops/op.h"

StepsRule steps_decide;

/* Like steps_decide(), but undoes the step unless it succeeds. */
StepsRule steps_try;

/* Adds the bytes of a request's fingerprint. For a request that has steps, the caller adds its op's
 * tag first. `is_case_sensitive` has a flag for each leaf. */
void steps_add_meaning(Buffer *meaning, const Request *request, const bool *is_case_sensitive);

/* A reply about a request as a whole. */
Reply *steps_reply(Event **events, const Request *request, Status status, const char *message);

/* Turns a step's refusal into the refusal of the request that has the step. */
Result steps_refuse(const Request *step, Reply *refusal);

/* Adds a step's success to the request's reply. */
void steps_add_reply(Context *context, const Request *request, Reply *whole, const Request *step,
                     Reply *reply);
