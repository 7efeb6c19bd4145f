/* Remembered requests: what makes a request take effect once, however often it comes. */
#pragma once

#include "rules/batch.h"

/* Whether it is known what is stored under a name; if not, it becomes wanted. An id may instead be
 * assumed new, if the batch allows that. */
bool ids_has_registration(Event *event, Name *name);
bool ids_has_id(Event *event, Name *name);

/* Wants whatever look-ups of assumed ids the event's own inserts will not stand in for. */
void ids_want_proof(Event *event);

/* The same for requests that mean the same. Fingerprints are stored, so a request that can be
 * written today must keep its fingerprint for ever. */
int64_t ids_fingerprint(const BatchItem *item);

/* Records the request with each of its events, unless its registration's row does that. */
void ids_remember(const BatchItem *item, int64_t fingerprint, const Reply *reply);

/* When the batch's new records are forgotten, unless they last. The store also finds them by it. */
int64_t ids_forget_ms(const Batch *batch);
