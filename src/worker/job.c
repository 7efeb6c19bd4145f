#include "worker/job.h"

Job *job_parse(uint64_t number, Span message, const char *reply_prefix, uint64_t now_ns)
{
    Arena arena = {0};
    Job *job = ARENA_NEW(&arena, Job);
    job->arena = arena;
    job->number = number;
    job->claimed_ns = now_ns;
    request_parse(&job->parsed, &job->arena, message, reply_prefix);
    return job;
}

void job_free(Job *job)
{
    arena_free(&job->arena);
}
