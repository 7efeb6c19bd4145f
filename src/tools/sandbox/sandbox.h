/* A private MariaDB, Redis and daemon, whose clock can be moved and whose data can be emptied.
 * Every call blocks. A Sandbox starts zeroed, must not be moved, and owns all that it names.
 *
 * The daemon is an ordinary `headcount run`. A database session keeps the clock that it was opened
 * with, so the daemon is started again for each change of the clock. */
#pragma once

#include "producer/producer.h"
#include "sandbox/children.h"
#include "store/client/session.h"

typedef struct {
    const char *redis_url;
    Config config; /* Its `path` is the settings file. */

    Children children;
    Session database; /* As root. */
    Producer producer;
    Arena arena;
} Sandbox;

/* After any failure, only sandbox_close() may follow. */
bool sandbox_open(Sandbox *sandbox, Problem *problem);
void sandbox_close(Sandbox *sandbox);

/* Decides what has been pushed so far, stops the clock `by_ms` later than it is, and waits until
 * all that is due then has happened and is in the streams. `is_refused` says that the clock cannot
 * go so far, and that the sandbox is as it was. */
bool sandbox_advance(Sandbox *sandbox, int64_t by_ms, bool *is_refused, Problem *problem);

/* Makes it as it was when it was opened: empty, and on the real clock. */
bool sandbox_reset(Sandbox *sandbox, Problem *problem);
