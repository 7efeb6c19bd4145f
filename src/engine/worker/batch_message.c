#include "worker/batch_message.h"

#include <stdlib.h>
#include <utlist.h>

#include "protocol/json.h"

/* The most that a truncated reply takes, or the batch's own fields: an escaped id and a status. */
#define TRUNCATED_BYTES (2 * MAX_NAME_BYTES + 80)

typedef struct {
    const char *id;
    Status status;
    char *json; /* NULL until it has come, and if it is truncated. Not in the arena. */
    size_t json_bytes;
} Collected;

struct BatchMessage {
    Arena arena; /* The message itself is in it. */
    const char *id;
    const char *reply_to;
    Collected *replies;
    uint32_t count;
    uint32_t awaited_count;
    uint32_t truncated_from;
    size_t json_bytes;
    BatchMessage *prev, *next;
};

static size_t bytes_of(const BatchMessage *message)
{
    return message->arena.total_bytes + message->json_bytes;
}

BatchMessage *batch_message_open(BatchMessages *messages, const Parsed *parsed)
{
    Arena arena = {0};
    BatchMessage *message = ARENA_NEW(&arena, BatchMessage);
    message->id = arena_copy_text(&arena, parsed->request.id);
    message->reply_to = arena_copy_text(&arena, parsed->reply_to);
    message->count = message->awaited_count = message->truncated_from = parsed->batched.count;
    message->replies = ARENA_ARRAY(&arena, Collected, message->count);
    message->arena = arena;
    DL_APPEND(messages->open, message);
    messages->held_bytes += bytes_of(message);
    return message;
}

static size_t most_rendered_bytes(const BatchMessage *message)
{
    size_t commas = message->count;
    size_t truncated_count = message->count - message->truncated_from;
    return message->json_bytes + commas + (truncated_count + 1) * TRUNCATED_BYTES;
}

/* Replies come in any order, and those still to come can only add bytes. So a reply that lies past
 * the limit now will stay past it, and is dropped at once. */
static void truncate_past_limit(BatchMessage *message)
{
    while (most_rendered_bytes(message) > MAX_REPLY_BYTES) {
        Collected *last = &message->replies[--message->truncated_from];
        message->json_bytes -= last->json_bytes;
        free(last->json);
        last->json = NULL;
    }
}

bool batch_message_collect(BatchMessages *messages, BatchMessage *message, uint32_t index,
                           const char *id, Status status, Span json)
{
    Collected *reply = &message->replies[index];
    messages->held_bytes -= bytes_of(message);
    *reply = (Collected){arena_copy_text(&message->arena, id), status};
    if (index < message->truncated_from) {
        reply->json = memcpy(memory_resize(NULL, json.length), json.bytes, json.length);
        reply->json_bytes = json.length;
        message->json_bytes += json.length;
        truncate_past_limit(message);
    }
    messages->held_bytes += bytes_of(message);
    return --message->awaited_count == 0;
}

bool batch_message_has_replies(const BatchMessage *message)
{
    return message->awaited_count < message->count;
}

const char *batch_message_id(const BatchMessage *message)
{
    return message->id;
}

const char *batch_message_reply_to(const BatchMessage *message)
{
    return message->reply_to;
}

static void start_reply(Buffer *out, const char *id, Status status)
{
    buffer_add(out, "{\"id\":");
    json_add_string(out, id);
    json_text(out, "status", status_name(status));
}

static void add_reply(Buffer *out, const Collected *reply)
{
    json_next(out);
    if (reply->json) {
        buffer_add_bytes(out, reply->json, reply->json_bytes);
        return;
    }
    start_reply(out, reply->id, reply->status);
    json_boolean(out, "truncated", true);
    buffer_add_char(out, '}');
}

void batch_message_render(const BatchMessage *message, Buffer *out)
{
    REQUIRE(!message->awaited_count);
    start_reply(out, message->id, STATUS_OK);
    json_raw(out, "replies", "[");
    for (uint32_t i = 0; i < message->count; i++)
        add_reply(out, &message->replies[i]);
    buffer_add(out, "]}");
}

void batch_message_close(BatchMessages *messages, BatchMessage *message)
{
    DL_DELETE(messages->open, message);
    messages->held_bytes -= bytes_of(message);
    for (uint32_t i = 0; i < message->count; i++)
        free(message->replies[i].json);
    arena_free(&message->arena);
}

void batch_messages_clear(BatchMessages *messages)
{
    while (messages->open)
        batch_message_close(messages, messages->open);
}
