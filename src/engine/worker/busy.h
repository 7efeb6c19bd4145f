/* Which requests for a stuck event are told `busy`. They keep their order, so the only way to let
 * others past is to turn them away. It does no I/O and reads no clock.
 *
 *   one that has waited 10 s           if the event is locked; never for its own work
 *   a cart or an order's request       if it holds up a request that names no stuck event
 *   one in a `batch` message           if the event is locked, and others in it have replies
 *   those that fill half the window    all if the event is locked, else the newest
 *   one behind any of these            if it is in the same `batch` message, and shares an event
 *
 * An event that is busy with its own work keeps its first request, which may be that work. */
#pragma once

#include "worker/scheduler.h"

/* What may be claimed and not yet acknowledged. The rest of a backlog stays in Redis. */
#define WINDOW_JOBS ((size_t)12288)
#define WINDOW_BYTES (12 * MIB)

/* Removes the jobs that must go, and lists them in the arena for the caller to answer and free.
 * `held_bytes` are those of replies that wait in memory for other requests to be answered. */
List busy_take_jobs(Scheduler *scheduler, Arena *arena, size_t held_bytes, uint64_t now_ms);
