/* Answering a success that comes again, with how things stand now. */
#pragma once

#include "rules/ops/op.h"

/* Notes in a success what its replay cannot work out later. Both lists go by the index of a leaf,
 * and both are mostly empty:
 *
 *   kept_leaves   the leaves that took effect, unless all did
 *   transfers     how often each leaf's registration has been passed on, unless none has */
void steps_note_for_replay(Context *context, Event **events, const Request *request, Reply *reply);

/* `first` is what was remembered of the first reply, or NULL if a registration is the record. */
Result steps_replay(Context *context, Event **events, const Request *request, const Reply *first);
