#include "worker/context.h"

#include "base/log.h"
#include "protocol/render.h"

void context_leave_lease(WorkerContext *context)
{
    life_move(&context->life, context->life == LIFE_FINISHING ? LIFE_STOPPING : LIFE_LEAVING);
}

void context_note_failed_write(WorkerContext *context)
{
    WriteFailures *failures = &context->write_failures;
    failures->last_ms = uv_now(context->loop);
    if (!failures->count++)
        failures->first_ms = failures->last_ms;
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

void context_reply(WorkerContext *context, Job *job, Status status, Span json)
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

static void refuse(WorkerContext *context, Job *job, const Reply *reply)
{
    buffer_clear(&context->json);
    render_reply(&context->json, job->parsed.request.id, reply);
    context_reply(context, job, reply->status, (Span){context->json.bytes, context->json.length});
}

void context_turn_away(WorkerContext *context, Job *job, Status status, const char *message)
{
    Reply reply = {.status = status, .event = job->parsed.request.event, .message = message};
    refuse(context, job, &reply);
}

/* Takes the job. */
static void admit_request(WorkerContext *context, Job *job)
{
    if (job->parsed.refusal) {
        refuse(context, job, job->parsed.refusal);
        return;
    }
    job->may_be_repeat = seen_ids_add(&context->seen_ids, job->parsed.request.id);
    scheduler_add(&context->scheduler, job);
}

static void admit_batch(WorkerContext *context, const Job *whole)
{
    BatchMessage *message = batch_message_open(&context->batch_messages, &whole->parsed);
    for (uint32_t i = 0; i < whole->parsed.batched.count; i++)
        admit_request(context, job_parse_batched(whole, message, i));
}

void context_admit(void *owner, Message message)
{
    WorkerContext *context = owner;
    Job *job =
        job_parse(message.number, message.text, queue_reply_prefix(context->queue), uv_hrtime());
    if (job->parsed.rejection) {
        queue_reject(context->queue, message.number, job->parsed.rejection, message.text);
        job_free(job);
    } else if (message.is_guilty) {
        log_error("request %s keeps crashing the daemon, and is answered error",
                  job->parsed.request.id ? job->parsed.request.id : "without an id");
        context_turn_away(context, job, STATUS_ERROR,
                          "The daemon crashed each time that it tried this request.");
    } else if (job->parsed.batched.count) {
        admit_batch(context, job);
        job_free(job);
    } else {
        admit_request(context, job);
    }
}
