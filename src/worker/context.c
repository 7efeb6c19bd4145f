#include "worker/context.h"

#include "protocol/render.h"

void context_run(WorkerContext *context, Task *task)
{
    context->running_tasks++;
    pool_run(context->pool, task);
}

void context_reply(WorkerContext *context, const Job *job, Status status, Span json)
{
    const Request *request = &job->parsed.request;
    queue_reply(context->queue, job->number, request->id, job->parsed.reply_to, json);
    context->metrics.requests[request->op][status]++;
    context->answered_ms = uv_now(context->loop);
}

static void refuse(WorkerContext *context, const Job *job, const Reply *reply)
{
    buffer_clear(&context->json);
    render_reply(&context->json, job->parsed.request.id, reply);
    context_reply(context, job, reply->status, (Span){context->json.bytes, context->json.length});
}

void context_turn_away(WorkerContext *context, Job *job, Status status, const char *message)
{
    Reply reply = {.status = status, .event = job->parsed.request.event, .message = message};
    scheduler_remove(&context->scheduler, job);
    refuse(context, job, &reply);
    job_free(job);
}

void context_admit(void *owner, uint64_t number, Span message)
{
    WorkerContext *context = owner;
    Job *job = job_parse(number, message, queue_reply_prefix(context->queue), uv_hrtime());
    if (!job->parsed.rejection && !job->parsed.refusal) {
        scheduler_add(&context->scheduler, job);
        return;
    }
    if (job->parsed.rejection)
        queue_reject(context->queue, number, job->parsed.rejection, message);
    else
        refuse(context, job, job->parsed.refusal);
    job_free(job);
}
