#include "worker/intake.h"

#include "base/log.h"
#include "worker/respond.h"

/* Takes the job. */
static void schedule_or_refuse(Worker *worker, Job *job)
{
    if (job->parsed.refusal) {
        respond_with_reply(worker, job, job->parsed.refusal);
        return;
    }
    job->may_be_repeat = seen_ids_add(&worker->seen_ids, job->parsed.request.id);
    scheduler_add(&worker->scheduler, job);
}

static void unpack_batch_message(Worker *worker, const Job *whole)
{
    BatchMessage *message = batch_message_open(&worker->batch_messages, &whole->parsed);
    for (uint32_t i = 0; i < whole->parsed.batched.count; i++)
        schedule_or_refuse(worker, job_parse_batched(whole, message, i));
}

void intake_message(void *owner, Message message)
{
    Worker *worker = owner;
    Job *job =
        job_parse(message.number, message.text, queue_reply_prefix(worker->queue), uv_hrtime());
    job->earliest_push_ms = message.earliest_push_ms;
    if (job->parsed.rejection) {
        queue_reject(worker->queue, message.number, job->parsed.rejection, message.text);
        job_free(job);
    } else if (message.causes_crashes) {
        log_error("request %s keeps crashing the daemon, and is answered error",
                  job->parsed.request.id ? job->parsed.request.id : "without an id");
        respond_with_status(worker, job, STATUS_ERROR,
                            "The daemon crashed each time that it tried this request.");
    } else if (job->parsed.batched.count) {
        unpack_batch_message(worker, job);
        job_free(job);
    } else {
        schedule_or_refuse(worker, job);
    }
}
