#include "worker/job.h"

static Job *job_new(uint64_t number, uint64_t claimed_ns)
{
    Arena arena = {0};
    Job *job = ARENA_NEW(&arena, Job);
    job->arena = arena;
    job->number = number;
    job->claimed_ns = claimed_ns;
    return job;
}

Job *job_parse(uint64_t number, Span message, const char *reply_prefix, uint64_t now_ns)
{
    Job *job = job_new(number, now_ns);
    request_parse(&job->parsed, &job->arena, message, reply_prefix);
    return job;
}

Job *job_parse_batched(const Job *whole, BatchMessage *message, uint32_t index)
{
    Job *job = job_new(whole->number, whole->claimed_ns);
    const Span *text = whole->parsed.batched.items[index];
    job->earliest_push_ms = whole->earliest_push_ms;
    job->batch_message = message;
    job->index = index;
    request_parse_batched(&job->parsed, &job->arena, *text);
    return job;
}

void job_free(Job *job)
{
    arena_free(&job->arena);
}
