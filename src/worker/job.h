/* A claimed message, from its claim until its answer. A job owns its parsed request. */
#pragma once

#include "protocol/parse.h"

typedef struct Job {
    Arena arena; /* The job itself is in it. */
    Parsed parsed;
    uint64_t number; /* In flight. */
    uint64_t claimed_ns;
    unsigned strikes; /* Transactions with it that failed on their data. From 1, it goes alone. */

    /* Its place in the line of each event that it names. */
    struct QueueEntry *entries;
    uint32_t entry_count;
} Job;

Job *job_parse(uint64_t number, Span message, const char *reply_prefix, uint64_t now_ns);
void job_free(Job *job);
