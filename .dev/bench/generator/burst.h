/*
 * A burst: every request is pushed at headcount without waiting for a reply.
 *
 * Popping the replies as they come would take the processor from the servers, so only a sample is
 * watched, and all are collected afterwards. The last request's answered_ns is the moment at which
 * Redis was seen to hold every reply. Nothing else may use that Redis meanwhile.
 */
#ifndef HEADCOUNT_BENCH_BURST_H
#define HEADCOUNT_BENCH_BURST_H

#include "meter.h"
#include "script.h"
#include "target.h"

void burst_run(const Target *target, Script *script, Meter *meter);

#endif
