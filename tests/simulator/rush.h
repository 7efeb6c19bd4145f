/* Requests that are plain enough for their batches to overlap, with many ids that come again at
 * once. Among those of requests.h, a repeat hardly ever meets its original in an open batch. */
#pragma once

#include "base/list.h"
#include "random.h"

/* As JSON, in the arena. The first ones make the events. */
List rush_requests(Arena *arena, Random *random);
