#include "worker/context.h"

#include "protocol/render.h"

void context_run(WorkerContext *context, Task *task)
{
    context->running_tasks++;
    pool_run(context->pool, task);
}

/* `json` may be in the context's buffer, which is used again once that has been copied. */
static void reply_in_batch(WorkerContext *context, const Job *job, Status status, Span json)
{
    BatchMessage *message = job->batch_message;
    if (!batch_message_collect(&context->batch_messages, message, job->index,
                               job->parsed.request.id, status, json))
        return;
    buffer_clear(&context->json);
    batch_message_render(message, &context->json);
    queue_reply(context->queue, job->number, batch_message_id(message),
                batch_message_reply_to(message), (Span){context->json.bytes, context->json.length});
    batch_message_close(&context->batch_messages, message);
}

void context_reply(WorkerContext *context, const Job *job, Status status, Span json)
{
    const Request *request = &job->parsed.request;
    if (job->batch_message)
        reply_in_batch(context, job, status, json);
    else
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

/* Takes the job. */
static void admit_request(WorkerContext *context, Job *job)
{
    if (!job->parsed.refusal) {
        scheduler_add(&context->scheduler, job);
        return;
    }
    refuse(context, job, job->parsed.refusal);
    job_free(job);
}

static void admit_batch(WorkerContext *context, const Job *whole)
{
    BatchMessage *message = batch_message_open(&context->batch_messages, &whole->parsed);
    for (uint32_t i = 0; i < whole->parsed.batched.count; i++)
        admit_request(context, job_parse_batched(whole, message, i));
}

void context_admit(void *owner, uint64_t number, Span message)
{
    WorkerContext *context = owner;
    Job *job = job_parse(number, message, queue_reply_prefix(context->queue), uv_hrtime());
    context->requests_per_message = MAX_OF(job->parsed.batched.count, 1);
    if (job->parsed.rejection) {
        queue_reject(context->queue, number, job->parsed.rejection, message);
        job_free(job);
    } else if (job->parsed.batched.count) {
        admit_batch(context, job);
        job_free(job);
    } else {
        admit_request(context, job);
    }
}
