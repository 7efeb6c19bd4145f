/* One request, from its claim until its answer. A job owns its parsed request. */
#pragma once

#include "protocol/parse.h"
#include "worker/batch_message.h"

typedef struct Job {
    Arena arena; /* The job itself is in it. */
    Parsed parsed;
    uint64_t number; /* Of its message, in flight. */
    uint64_t claimed_ns;
    int64_t earliest_push_ms;      /* As in Message. */
    BatchMessage *batch_message;   /* NULL if it came alone. */
    uint32_t index;                /* In that message. */
    bool may_be_repeat, has_begun; /* See BatchItem. */

    uint32_t batch_limit;  /* After a failure: the most jobs in a batch with it. Else 0. */
    unsigned strikes;      /* Transactions of it alone that failed on their rows. */
    uint64_t effects_seen; /* Retries.effects for its op, when it last failed. */

    /* Its place in the list of each event that it names. */
    struct JobEntry *entries;
    uint32_t entry_count;
    uint64_t arrival;       /* Grows with each job that is scheduled. */
    size_t scheduled_bytes; /* Its size at that time. */
    uint32_t part_count;    /* About how many its order has afterwards. */
    size_t added_bytes;     /* What its order's events have cost since. */
    /* Among the jobs that await their orders' events. `prev_awaiting` is NULL for any other. */
    struct Job *prev_awaiting, *next_awaiting;
} Job;

Job *job_parse(uint64_t number, Span message, const char *reply_prefix, uint64_t now_ns);

/* For one of the requests in the message that `whole` was parsed from. */
Job *job_parse_batched(const Job *whole, BatchMessage *message, uint32_t index);

void job_free(Job *job);
