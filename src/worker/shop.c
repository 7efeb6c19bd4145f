#include "worker/shop.h"

#include "protocol/render.h"

void shop_run(Shop *shop, Task *task)
{
    shop->running_tasks++;
    database_run(shop->database, task);
}

void shop_reply(Shop *shop, const Job *job, Status status, Span json)
{
    const Request *request = &job->parsed.request;
    queue_reply(shop->queue, job->number, request->id, job->parsed.reply_to, json);
    shop->metrics.requests[request->op][status]++;
    shop->answered_ms = uv_now(shop->loop);
}

static void refuse(Shop *shop, const Job *job, const Reply *reply)
{
    buffer_clear(&shop->json);
    render_reply(&shop->json, job->parsed.request.id, reply);
    shop_reply(shop, job, reply->status, (Span){shop->json.bytes, shop->json.length});
}

void shop_turn_away(Shop *shop, Job *job, Status status, const char *message)
{
    Reply reply = {.status = status, .event = job->parsed.request.event, .message = message};
    lines_remove(&shop->lines, job);
    refuse(shop, job, &reply);
    job_free(job);
}

void shop_admit(void *owner, uint64_t number, Span message)
{
    Shop *shop = owner;
    Job *job = job_parse(number, message, queue_reply_prefix(shop->queue), uv_hrtime());
    if (!job->parsed.rejection && !job->parsed.refusal) {
        lines_add(&shop->lines, job);
        return;
    }
    if (job->parsed.rejection)
        queue_reject(shop->queue, number, job->parsed.rejection, message);
    else
        refuse(shop, job, job->parsed.refusal);
    job_free(job);
}
