/* Keeps a lasting failure of one server from flooding the log: each cause is logged once, and so
 * is the end. Zero it and set `subject`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/problem.h"

typedef struct {
    const char *subject;
    uint64_t causes[8]; /* Hashes of the causes that were logged. */
    unsigned cause_count;
    uint64_t lasts_until_ms;
    Problem latest;
} Outage;

void outage_report(Outage *outage, const char *cause);

/* For a server that refuses some work and does other work: successes do not end the outage until
 * the retries, which are never more than a second apart, have stopped failing. */
void outage_prolong(Outage *outage, uint64_t now_ms);
void outage_note_success(Outage *outage, uint64_t now_ms);

static inline bool outage_is_on(const Outage *outage)
{
    return outage->cause_count > 0;
}

/* The latest cause that was reported, or NULL if the outage is over. */
static inline const char *outage_cause(const Outage *outage)
{
    return outage_is_on(outage) ? outage->latest.text : NULL;
}
