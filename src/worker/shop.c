#include "worker/shop.h"

#include "protocol/render.h"

void shop_run(Shop *shop, Task *task)
{
    shop->running_tasks++;
    database_run(shop->database, task);
}

void shop_reply(Shop *shop, const Job *job, const Reply *reply)
{
    const Request *request = &job->parsed.request;
    buffer_clear(&shop->json);
    render_reply(&shop->json, request->id, reply);
    queue_reply(shop->queue, job->number, request->id, job->parsed.reply_to,
                (Span){shop->json.bytes, shop->json.length});
    shop->metrics.requests[request->op][reply->status]++;
    shop->answered_ms = uv_now(shop->loop);
}

void shop_turn_away(Shop *shop, Job *job, Status status, const char *message)
{
    Reply reply = {.status = status, .event = job->parsed.request.event, .message = message};
    lines_remove(&shop->lines, job);
    shop_reply(shop, job, &reply);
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
        shop_reply(shop, job, job->parsed.refusal);
    job_free(job);
}
