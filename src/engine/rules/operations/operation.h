/* A request whose work may take many transactions: cancel_event, erase or archive. Beginning one
 * stores it with the event, so it ends whatever becomes of the request or the daemon. The event's
 * other requests wait meanwhile. At its end the request is remembered, and is then answered as a
 * replay would be. */
#pragma once

#include "rules/operations/operation_stage.h"

bool operation_need(Context *context, Event *event);

/* Ends an operation whose row is missing. Its request is not remembered, and can be sent again. */
void operation_recount(Event *event);

/* Whether the event's operation skips prefetching. It is true too while the operation's row is not
 * loaded. */
bool operation_skips_prefetching(const Event *event);

/* Begins the operation of the request that is being decided. `row` needs only the members that this
 * kind of operation reads. There is no undoing it. */
void operation_begin(Context *context, Event *event, OperationRow row);

Outcome operation_advance(Context *context, Event *event);
void operation_write(Context *context, Event *event);
