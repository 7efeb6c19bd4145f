/* Answering the repeat of a request that succeeded, whether or not it has steps. */
#pragma once

#include "rules/ops/op.h"

/* What a success must remember for its replay: the indexes of the leaves that took effect, in
 * order. It is empty if they all did. */
Numbers steps_kept_leaves(Context *context, const Request *request, const Reply *reply);

/* How the steps that were kept stand now. */
Result steps_replay(Context *context, Event **events, const Request *request, Numbers kept_leaves);
