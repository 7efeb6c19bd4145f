/* Deciding one request: the checks that all requests share, in the protocol's order, and then the
 * op's own rules. */
#pragma once

#include "rules/batch.h"

/* The item's events have caught up. A refusal changes nothing but the request's record. Returns
 * NULL, with nothing changed, if rows are wanted first. */
const Reply *decide(const BatchItem *item);
