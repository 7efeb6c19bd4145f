/* Notices, as transactions write them. store/outbox.h takes them out. */
#include "protocol/render.h"
#include "protocol/stored.h"
#include "store/tables/table.h"

static const Column COLUMNS[] = {
    {"queue", offsetof(NoticeRow, queue), TEXT},
    {"number", offsetof(NoticeRow, number), NUMBER},
    {"notice", offsetof(NoticeRow, json), TEXT},
    {"data_user_key", offsetof(NoticeRow, data_user_key), TEXT},
};

static void read_person(Arena *arena, void *row)
{
    stored_read_notice(arena, row);
}

static const void *write_json(Context *context, Write *write)
{
    NoticeRow *notice = arena_clone(&context->arena, write->row, sizeof *notice);
    if (notice->erased) {
        notice->json = stored_without(&context->arena, notice->json, notice->erased);
        return notice;
    }
    buffer_clear(&context->scratch);
    render_notice(&context->scratch, notice, write->event->id, context->now_ms);
    notice->json = context_keep_scratch(context);
    notice->queue = write->event->row.queue;
    return notice;
}

static const Shape SHAPE = {ARRAY(COLUMNS), read_person};

/* The primary key starts with the queue, so the query looks for the event's notices in each of the
 * few queues. */
static const Query QUERIES[] = {
    {NEED_NOTICES, &SHAPE,
     "(SELECT DISTINCT queue FROM headcount_outbox) q STRAIGHT_JOIN headcount_outbox t" BY_KEY
     " ON t.queue=q.queue",
     PICK_EACH, .rest = "event_id=:event AND number>=:from ORDER BY number LIMIT :limit"},
};

const Table NOTICES_TABLE = {
    "headcount_outbox", &SHAPE, 2, ARRAY(QUERIES), .before_writing = write_json, .loses_rows = true,
};
