/* Running a request or one of its steps, whether or not it has steps of its own. The waitlist is
 * not served between steps, so a step can take what an earlier one freed. */
#pragma once

#include "rules/ops/op.h"

StepsRule steps_decide;
StepsRule steps_replay;

/* A reply about a request as a whole. */
Reply *steps_reply(Event **events, const Request *request, Status status, const char *message);

/* For a replay's reply: notes the step if it took places that it no longer has. */
Result steps_note_lapse(Context *context, Event **events, const Request *step, Reply *reply);
