#include "worker/respond.h"

#include "protocol/render.h"

/* `json` may lie in the worker's buffer, so the buffer is reused only after the batch message has
 * copied it. */
static void reply_in_batch(Worker *worker, const Job *job, Status status, Span json)
{
    BatchMessage *message = job->batch_message;
    if (!batch_message_collect(&worker->batch_messages, message, job->index, job->parsed.request.id,
                               status, json))
        return;
    buffer_clear(&worker->json);
    batch_message_render(message, &worker->json);
    queue_reply(worker->queue, job->number, batch_message_id(message),
                batch_message_reply_to(message), (Span){worker->json.bytes, worker->json.length});
    buffer_reset(&worker->json);
    batch_message_close(&worker->batch_messages, message);
}

void respond_with_json(Worker *worker, Job *job, Status status, Span json)
{
    const Request *request = &job->parsed.request;
    if (job->batch_message)
        reply_in_batch(worker, job, status, json);
    else
        queue_reply(worker->queue, job->number, request->id, job->parsed.reply_to, json);
    worker->metrics.requests[request->op][status]++;
    worker->progress_ms = uv_now(worker->loop);
    job_free(job);
}

void respond_with_reply(Worker *worker, Job *job, const Reply *reply)
{
    buffer_clear(&worker->json);
    render_reply(&worker->json, job->parsed.request.id, reply);
    respond_with_json(worker, job, reply->status, (Span){worker->json.bytes, worker->json.length});
}

void respond_with_status(Worker *worker, Job *job, Status status, const char *message)
{
    Reply reply = {.status = status, .event = job->parsed.request.event, .message = message};
    respond_with_reply(worker, job, &reply);
}
