/* A request whose work may take many transactions: cancel_event, erase or archive. Beginning one
 * stores it with the event, so it ends whatever becomes of the request or the daemon. The event's
 * other requests wait meanwhile. At its end the request is remembered, and is then answered as a
 * replay would be. */
#pragma once

#include "rules/operations/operation_stage.h"

bool operation_need(Context *context, Event *event);

/* Whether the event has one that skips prefetching, or may turn out to. */
bool operation_skips_prefetching(const Event *event);

/* For the context's present cause, whose op picks the kind. `row` has only what that kind asks for.
 * There is no undoing it. */
void operation_begin(Context *context, Event *event, OperationRow row);

Outcome operation_advance(Context *context, Event *event);
void operation_write(Context *context, Event *event);
