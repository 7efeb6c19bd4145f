/* A queue's Redis keys are the prefix followed by one of these. */
#pragma once

#define KEY_REQUESTS ":requests"
#define KEY_REPLY ":reply:" /* And the request's id. */
#define KEY_REJECTED ":rejected"
#define KEY_NOTICES ":notices"
#define KEY_CHANGES ":changes"
#define KEY_LOADS ":loads" /* And keys that start so: what `load` sent in the last 7 days. */

/* The daemon's own, and no promise to producers. */
#define KEY_IN_FLIGHT ":inflight" /* Hash: claimed messages by number. */
#define KEY_LEASE ":lease"        /* "HOST:PID NONCE GENERATION" of the active daemon. */
#define KEY_STATE ":state"        /* Hash: the queue's `id`, `mark` and `halt`, and some counts. */
#define KEY_SCRATCH ":scratch"    /* Never exists. */
