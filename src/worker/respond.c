#include "worker/respond.h"

#include "protocol/render.h"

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

void respond_with_json(WorkerContext *context, Job *job, Status status, Span json)
{
    const Request *request = &job->parsed.request;
    if (job->batch_message)
        reply_in_batch(context, job, status, json);
    else
        queue_reply(context->queue, job->number, request->id, job->parsed.reply_to, json);
    context->metrics.requests[request->op][status]++;
    context->progress_ms = uv_now(context->loop);
    job_free(job);
}

void respond_with_reply(WorkerContext *context, Job *job, const Reply *reply)
{
    buffer_clear(&context->json);
    render_reply(&context->json, job->parsed.request.id, reply);
    respond_with_json(context, job, reply->status,
                      (Span){context->json.bytes, context->json.length});
}

void respond_with_status(WorkerContext *context, Job *job, Status status, const char *message)
{
    Reply reply = {.status = status, .event = job->parsed.request.event, .message = message};
    respond_with_reply(context, job, &reply);
}
